import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rlbench.contracts.errors import InputError
from rlbench.contracts.formats import DownloadFormat, Entry, Parcel, RosterRow
from rlbench.contracts.submission import Ambiguous, Refused, Student
from rlbench.hookspecs import hookimpl
from rlbench.intake import read_class
from rlbench.intake.formats import canvas, moodle
from rlbench.registry import Registry

BERLIN = ZoneInfo("Europe/Berlin")
ROSTER = """id,name,email,group
007,Zoë Alpha,zoe@example.edu,Red
008,Bo Twin,bo1@example.edu,Red
009,Bo Twin,bo2@example.edu,
010,Cy Absent,cy@example.edu,
"""
GRADEBOOK = """Student,ID,SIS User ID,SIS Login ID,Section,Group,Lab (31)
"Alpha, Zoë",201,007,zoe,A,Team 4,
"Twin, Bo",202,008,bo1,A,Team 4,
"Twin, Bo",203,009,bo2,A,,
"""
WORKSHEET = """Identifier,Full name,Email address,Group,Status,Grade,Last modified (submission)
Participant 51,Zoë Alpha,zoe@example.edu,Red,Submitted for grading - 2 hours late,,"Monday, 4 October 2027, 2:00 AM"
Participant 52,Bo Twin,bo1@example.edu,Red,Draft (not submitted),,"Sunday, 31 October 2027, 2:30 AM"
Participant 53,Bo Twin,bo2@example.edu,,"Submitted for grading - Extension granted until: Friday, 8 October 2027, 11:59 PM",,2027-10-07 09:00
"""  # noqa: E501


def outcomes(intake):
    """By students: the files as text, or the kind of problem."""
    found = {}
    for hand_in in intake.hand_ins:
        try:
            outcome = {path: content.decode() for path, content in hand_in.load().items()}
        except InputError as error:
            outcome = type(error)
        found[" ".join(hand_in.students)] = outcome
    return found


def by_student(intake):
    return {student: hand_in for hand_in in intake.hand_ins for student in hand_in.students}


def unmatched(intake):
    return sorted(item.path for item in intake.unmatched)


def test_plain_folders(download, zipped):
    files = {
        "ann/agent.py": "a",
        "007.py": "b",
        "j.doe.zip": zipped({"hw/agent.py": "c"}),
        "part-2.py.txt": "d",
        "broken.zip": "e",
        "twice/agent.py": "f",
        "twice.py": "g",
        "README.md": "",
        ".DS_Store": "",
    }
    intake = read_class(download(files))
    assert outcomes(intake) == {
        "ann": {"agent.py": "a"},
        "007": {"007.py": "b"},
        "j.doe": {"agent.py": "c"},
        "part-2": {"part.py": "d"},
        "broken": Refused,
        "twice": Ambiguous,
    }
    assert unmatched(intake) == ["README.md"]


def test_a_class_of_one_is_not_a_wrapping_folder(download):
    assert outcomes(read_class(download({"ann/agent.py": "a"}))) == {"ann": {"agent.py": "a"}}


def test_a_zipped_folder_is_unwrapped(sheet, zipped):
    source = sheet(zipped({"class/ann.py": "", "class/bob/a.py": ""}), "class.zip")
    assert [student.id for student in read_class(source).students] == ["ann", "bob"]


def test_submissions_are_read_only_when_asked_for(folder):
    source = folder({"ann/agent.py": "before"})
    (hand_in,) = read_class(source).hand_ins
    (source / "ann/agent.py").write_text("after")
    assert hand_in.load() == {"agent.py": b"after"}


@pytest.mark.parametrize("name", ["007", "ZOE@example.edu", "zoe", "Zoë Alpha", "alpha_zoe"])
def test_a_folder_may_have_any_of_a_students_names(folder, sheet, name):
    intake = read_class(folder({f"{name}/a.py": "", "7/a.py": ""}), sheet(ROSTER))
    assert list(by_student(intake)) == ["007"]
    assert [student.id for student in intake.students] == ["007", "008", "009", "010"]
    assert unmatched(intake) == ["7"]


def test_a_name_that_two_students_have_is_ambiguous(folder, sheet):
    (hand_in,) = read_class(folder({"Bo Twin/a.py": ""}), sheet(ROSTER)).hand_ins
    with pytest.raises(Ambiguous, match="008 or 009"):
        hand_in.load()


def test_only_work_named_for_a_group_is_shared(folder, sheet):
    roster = sheet(ROSTER)
    assert list(outcomes(read_class(folder({"red/a.py": ""}, "a"), roster))) == ["007 008"]
    assert list(outcomes(read_class(folder({"007/a.py": ""}, "b"), roster))) == ["007"]
    both = read_class(folder({"red/a.py": "", "007/a.py": ""}, "c"), roster)
    assert outcomes(both) == {"007": Ambiguous, "008": {"a.py": ""}}


def test_dates_in_names_are_not_canvas_ids(folder):
    intake = read_class(folder({"ann_2027_10_hw.py": "", "bob_2027_10_hw.py": ""}))
    assert (intake.format, len(intake.students)) == ("folders", 2)


@pytest.mark.parametrize(
    ("files", "format", "cause"),
    [
        ({"notes.txt": ""}, None, "holds no submissions"),
        ({"stranger.py": ""}, None, "nothing in .* matches"),
        ({"007.py": ""}, "gradescope", "needs a submission_metadata"),
        ({"007.py": ""}, "canvs", "Did you mean 'canvas"),
        ({"submission_metadata.yml": "a: ["}, None, "submission_metadata.yml"),
        ({"submission_metadata.yml": "a: b"}, None, "a needs :submitters"),
    ],
)
def test_a_bad_download_names_the_cause(folder, sheet, files, format, cause):
    with pytest.raises(InputError, match=cause):
        read_class(folder(files), sheet(ROSTER), format=format)


def test_a_plugin_adds_a_format(folder, monkeypatch):
    def read(entries, roster, timezone):
        return [Parcel(e.name, (Student(e.name[4:-3]),), (e,)) for e in entries]

    class Plugin:
        @hookimpl
        def rlbench_formats(self):
            yield DownloadFormat("own", lambda entries: entries[0].name.startswith("own-"), read)

    monkeypatch.setattr("rlbench.intake.download.installed", lambda: Registry({"own": Plugin()}))
    intake = read_class(folder({"own-ann.py": ""}))
    assert (intake.format, intake.students) == ("own", (Student("ann"),))


def test_canvas(download, sheet):
    files = {
        "submissions/alphazoë_201_9001_agent-1.py": "import util",
        "submissions/alphazoë_201_9002_util-3.py": "u",
        "submissions/alphazoë_201_9003_run_LATE_1_2_x.txt": "",
        "submissions/twinbo_LATE_202_9004_12_agent.py": "b",
        "submissions/twinbo_203_text.html": "",
        "submissions/dropped_204_9005_agent.py": "",
        "submissions/studenttest_299_9006_agent.py": "",
    }
    intake = read_class(download(files), sheet(GRADEBOOK))
    assert outcomes(intake) == {
        "007": {"agent.py": "import util", "util.py": "u"},
        "008": {"12_agent.py": "b"},
        "009": {},
    }
    lateness = {id: (h.late, h.submitted_at) for id, h in by_student(intake).items()}
    assert lateness == {"007": (False, None), "008": (True, None), "009": (False, None)}
    assert unmatched(intake) == ["dropped_204_9005_agent.py", "studenttest_299_9006_agent.py"]


def test_canvas_group(folder, sheet):
    source = folder({"team4_202_9001_agent.py": "", "pair_7_203_9002_agent.py": ""})
    intake = read_class(source, sheet(GRADEBOOK))
    assert list(outcomes(intake)) == ["009", "007 008"]
    assert "pair_7" in by_student(intake)["009"].notes[0]
    assert [student.id for student in read_class(source).students] == ["202", "203"]


def test_canvas_with_a_roster_that_lacks_its_ids(folder, sheet):
    source = folder({"alphazoë_201_9001_a.py": "", "twinbo_202_9002_a.py": ""})
    intake = read_class(source, sheet(ROSTER))
    assert outcomes(intake) == {"007": {"a.py": ""}, "008 009": Ambiguous}
    assert [student.keys.get("canvas") for student in intake.students] == ["201", None, None, None]


@pytest.mark.parametrize("second", ["ann_LATE_201_9050_util.py", "ann_201_9050_agent.py"])
def test_canvas_attempts_are_never_mixed(folder, second):
    source = folder({"ann_201_9001_agent.py": "old", second: "new"})
    assert outcomes(read_class(source)) == {"201": Ambiguous}


@pytest.mark.parametrize("joint", ["/", "_/", "_"])
def test_moodle(download, sheet, joint):
    files = {
        f"Zoë Alpha_51_assignsubmission_file{joint}my_1_agent.py": "a",
        f"Zoë Alpha_51_assignsubmission_onlinetext{joint}onlinetext.html": "",
        f"Participant_52_assignsubmission_file{joint}agent.py": "b",
        f"Blue-Bo Twin_53_assignsubmission_file{joint}agent.py": "c",
    }
    intake = read_class(download(files), sheet(WORKSHEET), BERLIN)
    assert outcomes(intake) == {
        "zoe@example.edu": {"my_1_agent.py": "a"},
        "bo1@example.edu": {"agent.py": "b"},
        "bo2@example.edu": {"agent.py": "c"},
    }
    late, extended, draft = intake.hand_ins
    assert [(h.late, h.draft) for h in intake.hand_ins] == [(1, 0), (0, 0), (0, 1)]
    assert late.submitted_at == datetime(2027, 10, 4, 0, 0, tzinfo=UTC)
    assert extended.extended_to == datetime(2027, 10, 8, 23, 59, tzinfo=BERLIN)
    assert draft.submitted_at.isoformat() == "2027-10-31T02:30:00+02:00"  # the earlier of two


def test_moodle_invents_no_time(folder, sheet):
    source = folder({"Zoë Alpha_51_assignsubmission_file/a.py": ""})
    (bare,) = read_class(source, timezone=BERLIN).hand_ins
    (zoneless,) = read_class(source, sheet(WORKSHEET)).hand_ins
    assert (bare.submitted_at, bare.late) == (None, None)
    assert (zoneless.submitted_at, zoneless.late) == (None, True)
    unclear = sheet(WORKSHEET.replace("Monday, 4 October 2027", "4/10/2027"))
    with pytest.raises(InputError, match=r"line 2: .*4/10/2027"):
        read_class(source, unclear, BERLIN)


def test_a_moodle_teams_number_is_not_a_participant(folder, sheet):
    files = {"Red_53_assignsubmission_file/a.py": "", "Green_51_assignsubmission_file/a.py": ""}
    intake = read_class(folder(files), sheet(WORKSHEET))
    assert list(outcomes(intake)) == ["zoe@example.edu bo1@example.edu"]
    assert unmatched(intake) == ["Green_51_assignsubmission_file"]


def gradescope(*submissions):
    files = {"export/submission_metadata.yml": "---\n"}
    for number, people in enumerate(submissions, start=1):
        entry = f"submission_{number}:\n  :submitters:\n"
        entry += "".join(f"  - :name: N\n    :sid: {s}\n    :email: {e}\n" for s, e in people)
        entry += f"  :created_at: 2027-10-0{9 - number} 04:10:00.500000000 Z\n"
        files["export/submission_metadata.yml"] += entry + "  :output: |\n    ...\n...\n"
        files[f"export/submission_{number}/a.py"] = str(number)
    return files


def test_gradescope(download, sheet):
    files = gradescope([("007", "x@example.edu")], [("'008'", ""), ("", "BO2@example.edu")])
    intake = read_class(download(files | {"export/stray/a.py": ""}), sheet(ROSTER))
    assert outcomes(intake) == {"007": {"a.py": "1"}, "008 009": {"a.py": "2"}}
    assert by_student(intake)["007"].submitted_at.isoformat() == "2027-10-08T04:10:00.500000+00:00"
    assert unmatched(intake) == ["stray"]


def test_gradescope_attempts_come_oldest_first(folder):
    intake = read_class(folder(gradescope([("007", "z@example.edu")], [("007", "z@example.edu")])))
    assert [h.load() for h in intake.hand_ins] == [{"a.py": b"2"}, {"a.py": b"1"}]


def test_a_mistyped_gradescope_id_takes_nobodys_place(folder, sheet):
    shared = gradescope([("007", "zoe@example.edu")], [("007", "cy@example.edu")])
    intake = read_class(folder(shared, "a"), sheet(ROSTER))
    assert outcomes(intake) == {"007": {"a.py": "1"}, "010": {"a.py": "2"}}
    crossed = gradescope([("007", "cy@example.edu")])
    assert outcomes(read_class(folder(crossed, "b"), sheet(ROSTER))) == {"007 010": Ambiguous}


PIECES = ["a", "é", "学", "_", "7", "1005", "_LATE", "-", " ", ".py", "text.html", "_anon_"]
FILE_NAMES = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join)
fuzz = settings(derandomize=True, max_examples=300, deadline=None)


@fuzz
@given(
    st.lists(st.sampled_from(["a", "é", "学", "_", "7", "42"]), min_size=1).map("".join),
    st.booleans(),
    st.integers(100, 10**6),
    st.integers(10**7, 10**9),
    FILE_NAMES,
)
def test_canvas_names_read_back(name, late, user, attachment, file):
    slug = name
    while re.search(r"_\d+_", slug):
        slug = re.sub(r"_(\d+)_", r"\1", slug)
    entry = Entry(f"{slug}{'_LATE' * late}_{user}_{attachment}_{file}", read=bytes)
    roster = [RosterRow(Student("1", name, {"canvas": str(user)}), "", {}, "")]
    parcel = next(canvas.read([entry], roster, None))
    assert (parcel.senders[0].id, parcel.late, parcel.entries[0].name) == (str(user), late, file)


@fuzz
@given(st.text("aÉ学 -'7.", min_size=1), st.integers(1, 10**6), st.just("") | FILE_NAMES)
def test_moodle_names_read_back(owner, number, file):
    name = f"{owner}_{number}_assignsubmission_file" + (f"_{file}" if file else "")
    assert moodle.reading(name) == (owner, str(number), "file", file)


@fuzz
@given(st.lists(FILE_NAMES | FILE_NAMES.map("{}_assignsubmission_file".format) | st.text()))
def test_every_name_is_accounted_for(names):
    entries = [Entry(name, read=bytes) for name in set(names)]
    for format in canvas, moodle:
        found = [item for item in format.read(entries, [], None) if not isinstance(item, str)]
        listed = [item.source if isinstance(item, Parcel) else item.path for item in found]
        assert all(any(entry.name in text for text in listed) for entry in entries)
