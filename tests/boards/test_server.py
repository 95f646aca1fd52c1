"""`tokens`, `serve` and `submit`, over a real socket and with real grading."""

import io
import json
import signal
import socket
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from http.client import HTTPConnection
from pathlib import Path

import pytest

from rlbench.contracts.errors import InputError
from rlbench.contracts.submission import Student
from rlbench.course.client import checked_address
from rlbench.course.desk import Desk, Limits, TooManyAttempts
from rlbench.gradebook import Gradebook
from rlbench.gradebook.tokens import holder_of
from rlbench.intake import read_submission

NOON = datetime(2027, 3, 5, 12, tzinfo=UTC)


def test_tokens_are_stored_hashed_and_issued_once(course, cli):
    stored = b"".join(path.read_bytes() for path in Path().glob("rlbench.db*"))
    assert not any(token[4:].encode() in stored for token in course.values())
    assert Path("tokens.csv").stat().st_mode & 0o777 == 0o600
    assert "003,'=3," in Path("tokens.csv").read_text()

    cli("tokens", "revoke", "student two")
    assert "Everyone has" in cli("tokens", "issue", "roster.csv")
    with Path("roster.csv").open("a") as roster:
        roster.write("004,Student Late\n")
    assert "File exists" in cli("tokens", "issue", "roster.csv", status=2)
    assert "Wrote 1 token" in cli("tokens", "issue", "roster.csv", "-o", "more.csv")
    assert "never given" in cli("tokens", "revoke", "005", status=2)

    renewed = cli("tokens", "renew", "001").strip()
    cli("tokens", "instructor", "--revoke")
    with Gradebook.open("rlbench.db") as book:
        assert [who for who, token in course.items() if holder_of(book, token)] == ["003"]
        assert holder_of(book, renewed).student.id == "001"
    assert "Student Late" in cli("tokens", "list")


def test_attempts_are_limited_in_any_24_hours_and_sending_again_costs_none(contest):
    desk, student = Desk(contest.book, "hw", Limits(1, 2)), Student("a")

    def send(version, hours):
        return desk.receive(student, "a.py", b"x = %d" % version, NOON + timedelta(hours=hours))

    assert [send(1, 0).attempt, send(2, 10).attempt] == [1, 2]
    again = send(2, 11)
    assert (again.attempt, again.repeated, again.received_at.hour) == (2, True, 22)
    with pytest.raises(TooManyAttempts, match="in 0 h 31 min"):
        send(3, 23.5)
    assert send(1, 24).attempt == 3


def test_simultaneous_uploads_cannot_pass_the_limit(contest):
    desk = Desk(contest.book, "hw", Limits(1, 3))
    with ThreadPoolExecutor(8) as threads:
        sent = [
            threads.submit(
                desk.receive, Student("a"), "a.py", b"x = %d" % n, NOON.replace(second=n)
            )
            for n in range(8)
        ]
    assert sorted(one.result().attempt for one in sent if not one.exception()) == [1, 2, 3]
    assert len(desk.attempts("a")) == 3


def test_an_upload_goes_to_the_student_whom_the_gradebook_knows_by_another_id(contest):
    email = {"email": "a@example.edu"}
    contest.book.enrol("hw", [Student("0012", "Student A", email | {"number": "0012"})])
    desk = Desk(contest.book, "hw", Limits(1, 3))
    assert (
        desk.receive(Student("a@example.edu", "", email), "a.py", b"x = 1", NOON).student == "0012"
    )
    assert len(contest.book.students("hw")) == 1


def test_submit_stores_what_grade_would_read(contest):
    """`submit` sends files that have been read once, and the server reads them again."""
    notebook = {
        "cells": [
            {"cell_type": "code", "source": s}
            for s in ("%ls", "class A(dict): algorithm = 1", "A()")
        ]
    }
    Path("work.ipynb").write_text(json.dumps(notebook | {"nbformat": 4, "metadata": {}}))
    desk = Desk(contest.book, "hw", Limits(1, 99))
    for path in [Path("work.ipynb"), *(Path(__file__).parents[2] / "submissions").iterdir()]:
        files, packed = read_submission(path), io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        receipt = desk.receive(Student(path.name), "submission.zip", packed.getvalue(), NOON)
        assert contest.book.files(receipt.digest) == files


def test_a_token_is_not_sent_unencrypted_to_another_machine():
    with pytest.raises(InputError, match="could read your token"):
        checked_address("http://course.invalid/hw", allow_http=False)
    for written in ("course.invalid/hw", "file:///hw", "https://course.invalid:port/"):
        with pytest.raises(InputError, match="not an address"):
            checked_address(written, allow_http=True)
    for page in ("", "/", "/account?attempt=2", "/points.html"):
        address = checked_address(f"https://course.invalid/hw 3{page}", allow_http=False)
        assert address == "https://course.invalid/hw%203/"


def test_from_submit_to_feedback_and_the_board(course, serve, planner, cli, wait_for):
    server = serve("hw.toml", "--max-mb", "1", "--attempts-per-day", "1")
    Path("mine.py").write_bytes(planner)

    def submit(token, *options, address=server.address, **how):
        return cli("submit", "mine.py", "--server", address, *options, input=f"{token}\n", **how)

    before = datetime.now(UTC)
    answer = submit(course["001"], "--json")
    received = datetime.fromisoformat(answer["receipt"]["received_at"])
    assert before < received < datetime.now(UTC)
    assert answer["feedback"]["result"]["score"] == 10
    assert "surprise" not in json.dumps(answer)
    assert cli("show", "hw", "001", "--json")["final"] == 20
    assert "value-iteration: passed, 10/10" in submit(course["001"])  # the same code, at the limit
    wait_for(lambda: 'strong">10<' in server.ask("")[1])
    assert "Student" not in server.ask("")[1] and "surprise" not in server.ask("")[1]
    cli("release", "hw")
    wait_for(lambda: 'strong">20<' in server.ask("")[1])

    # Refusals
    Path("mine.py").write_bytes(planner + b"# changed")
    assert "You can hand in again" in submit(course["001"], status=2)
    assert "unknown" in submit("rlb_0", status=2)
    assert "instructor's" in submit(course["instructor"], status=2)
    for wrong in ("", "hw2"):
        address = server.address.replace("hw/", wrong)
        assert "must end in /hw" in submit(course["002"], address=address, status=2)
    two = course["002"]
    assert server.ask("attempts", two, b"#" * (2**20 + 1))[0] == 413
    assert server.ask("attempts", two, b"not a zip", "a.zip")[0] == 422
    assert server.ask("attempts", two, planner, "..%2Fa.py")[0] == 422
    assert server.ask("attempts", two, planner, filename=None)[0] == 422
    assert server.ask("attempts", None, planner)[0] == 401
    with ExitStack() as stalled:
        for _ in range(4):
            connection = stalled.enter_context(
                closing(HTTPConnection(server.address.split("/")[2]))
            )
            headers = {"Authorization": f"Bearer {two}", "Rlbench-Filename": "a.py"}
            connection.request(
                "POST", "/hw/attempts", planner, headers | {"Content-Length": "9999"}
            )
            server.ask("limits", two)  # by its answer, the server has taken up the upload
        wait_for(lambda: server.ask("attempts", two, b"", "a.pdf")[0] == 429)
    wait_for(lambda: server.ask("attempts", two, b"", "a.pdf")[0] == 422)
    assert cli("show", "hw", "002", "--json")["attempts"] == []

    # Who sees what
    assert "Student" not in server.ask("account?student=001")[1]
    assert "Student Two" in (own := server.ask("account", two)[1]) and "(001)" not in own
    assert server.ask("account?student=001", two)[0] == 403
    assert server.ask("attempts/1", two)[0] == server.ask("account?attempt=1", two)[0] == 404
    assert "Student Two (002)" in server.ask("account", course["instructor"])[1]
    assert "Feedback on attempt 1" in server.ask("account?student=001", course["instructor"])[1]
    cli("tokens", "revoke", "002")
    assert server.ask("attempts", two, planner)[0] == 401
    assert "Student Two" not in server.ask("account", two)[1]

    server.process.send_signal(signal.SIGINT)
    assert server.process.wait(30) == 0


def test_an_acknowledged_upload_survives_kill_9(course, serve, planner, cli, wait_for):
    server = serve("hw.toml")
    assert server.ask("attempts", course["001"], planner)[0] == 201
    server.kill()
    assert cli("show", "hw", "001", "--json")["final"] is None
    server = serve()
    wait_for(lambda: json.loads(server.ask("attempts/1", course["001"])[1])["ready"])
    assert cli("show", "hw", "001", "--json")["final"] == 20


def test_what_cannot_be_served_is_refused(course, cli):
    assert "name what to serve" in cli("serve", status=2)
    assert "--certificate" in cli("serve", "--host", "0.0.0.0", status=2)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = ["--port", str(taken.getsockname()[1])]
        assert "cannot listen" in cli("serve", "hw.toml", *port, status=2)
        assert "cannot use hw.toml" in cli("serve", "--certificate", "hw.toml", *port, status=2)
        assert "sandbox" in cli("serve", "--no-sandbox", *port, status=2)
        with Path("hw.toml").open("a") as file:
            file.write("points = 5\n")
        assert "regrade hw.toml --apply" in cli("serve", "hw.toml", *port, status=2)
