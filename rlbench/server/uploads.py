"""Handing in, and asking for the result."""

from collections import Counter
from datetime import UTC, datetime
from functools import partial
from typing import Annotated, Any
from urllib.parse import unquote

import anyio
from fastapi import APIRouter, Header, HTTPException, Request
from starlette.requests import ClientDisconnect

from rlbench.course.desk import Limits, Receipt
from rlbench.reports.pages.public import public_names
from rlbench.reports.student.feedback import submission_json
from rlbench.server.accounts import own_sheet
from rlbench.server.context import Author, Here

UPLOAD_SECONDS = 300
UPLOADS_AT_ONCE = 4  # by one student

router = APIRouter()


@router.get("/limits")
async def limits(here: Here, student: Author) -> dict[str, int]:
    """Clients ask first, because a refusal in mid-upload reaches them as a broken connection."""
    return {"max_bytes": here.desk.limits.max_bytes}


@router.post("/attempts", status_code=201)
async def hand_in(
    here: Here, student: Author, request: Request, rlbench_filename: Annotated[str, Header()]
) -> Receipt:
    """The body is the file. Its name is in a header, which no other site's page can send."""
    under_way: Counter[str] = request.app.state.under_way
    if under_way[student.id] == UPLOADS_AT_ONCE:
        raise HTTPException(429, f"{UPLOADS_AT_ONCE} uploads of yours are still under way")
    under_way[student.id] += 1
    try:
        content = await _body(request, here.desk.limits)
        now = datetime.now(UTC)  # when all of it had arrived, however busy we are
        receive = partial(here.desk.receive, student, unquote(rlbench_filename), content, now)
        receipt = await anyio.to_thread.run_sync(receive, limiter=request.app.state.readers)
    finally:
        under_way[student.id] -= 1
    here.arrival.set()
    return receipt


@router.get("/attempts/{number}")
def result(here: Here, student: Author, number: int) -> dict[str, Any]:
    attempts = here.desk.attempts(id := here.desk.id_of(student))
    if not 1 <= number <= len(attempts):
        raise HTTPException(404, "no such attempt")
    if not here.desk.is_graded(attempts[number - 1]):
        return {"ready": False}
    version, sheet = own_sheet(here, id)
    grade = here.desk.book.attempt_grades(version, id)[number - 1]
    notes = list(dict.fromkeys([*grade.notes, *sheet.grades[0].notes]))
    return {
        "ready": True,
        "notes": notes,
        "result": submission_json(grade.result),
        "public_name": public_names(here.desk.book, here.desk.name, here.real_names)[id],
    }


async def _body(request: Request, allowed: Limits) -> bytes:
    body = bytearray()
    try:
        with anyio.fail_after(UPLOAD_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > allowed.max_bytes:
                    raise HTTPException(413, f"an upload may have at most {allowed.megabytes} MB")
    except TimeoutError, ClientDisconnect:
        raise HTTPException(408, "the upload did not finish. Nothing was handed in") from None
    return bytes(body)
