"""Tables of other tools. They are model-written, with the columns that each tool writes."""

import csv
import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from cards.errors import InputError
from cards.models import StoredDeck
from students.logs.foreign import values
from students.models import Event
from tests.logs.helpers import HEADER, export, forget_learners, log_of, records, store

JSPSYCH = """\
"success","trial_type","trial_index","time_elapsed","subject_id","rt","stimulus","response",\
"task","cue","target","correct","list","PROLIFIC_PID"
"true","preload","0","12","s1","","","","","","","","","5f00"
"","html-keyboard-response","1","900","s1","880.5","<p>Welcome. Press a key.</p>"," ",\
"","","","","","5f00"
"","html-keyboard-response","2","1400","s1","null","<div style=""font-size:60px"">+</div>","null",\
"","","","","","5f00"
"","html-keyboard-response","3","4400","s1","null","<p>gato - cat</p>","null",\
"study","gato","cat","","A","5f00"
"","html-keyboard-response","4","7400","s1","null","<p>perro - dog</p>","null",\
"study","perro","dog","","=B","5f00"
"","survey-text","5","9400","s1","1873.2999999821186","","{""Q0"":""Cat ""}",\
"test","gato","cat","true","A","5f00"
"","html-keyboard-response","6","9900","s1","null","<p>Right!</p>","null",\
"feedback","gato","cat","","A","5f00"
"","survey-text","7","12400","s1","2140.6","","{""Q0"":""cow""}",\
"test","perro","dog","false","=B","5f00"
"""
PSYCHOPY = """\
\ufeffword,hint_text,corrAns,study.thisRepN,study.thisN,test.thisRepN,test.thisN,intro_key.keys,intro_key.rt,\
key_resp.keys,key_resp.corr,key_resp.rt,participant,session,expName,psychopyVersion,
,,,,,,,space,2.5,,,,7,001,nouns,2024.2.4,
gato,o,m,0,0,,,,,,,,7,001,nouns,2024.2.4,
gato,o,m,,,0,0,,,m,1,0.8731,7,001,nouns,2024.2.4,
casa,a,f,,,0,1,,,None,0,,7,001,nouns,2024.2.4,
casa,a,f,,,1,2,,,['m'],0,[1.234],7,001,nouns,2024.2.4,
"""
GORILLA_1 = """\
Event Index,UTC Timestamp,Tree Node Key,Participant Public ID,Participant Private ID,Spreadsheet Row,\
Trial Number,Zone Type,Reaction Time,Response,Correct,Timed Out,display,word,ANSWER,correct
1,1741082400000,task-a,5f00,101,,BEGIN TASK,,,,0,,,,,
2,1741082401000,task-a,5f00,101,1,1,continue_button,900,,0,,instructions,,,
3,1741082402000,task-a,5f00,101,2,1,timelimit_screen,3000,,0,1,words,gato,cat,x
4,1741082403000,task-a,5f00,101,3,1,fixation,500,,0,,recall,gato,cat,x
5,1741082404000,task-a,5f00,101,3,1,response_text_entry,12.345,cat,1,,recall,gato,cat,x
6,1741082405000,task-a,5f00,101,3,1,timelimit_screen,500,,0,1,recall,gato,cat,x
7,1741082406000,task-a,5f00,101,4,2,timelimit_screen,8000.2,,0,1,recall,perro,dog,x
8,1741082407000,task-a,5f00,101,,END TASK,,,,0,,,,,
END OF FILE
"""
GORILLA_2 = """\
Event Index,Participant Private ID,Trial Number,Display,Response Type,Response,Reaction Time,Correct,\
Component Name,Spreadsheet: cue,Spreadsheet: answer
1,101,1,recall,continue,,500,0,Fixation Timing,gato,cat
2,101,1,recall,action,c,700,0,Text Entry,gato,cat
3,101,1,recall,response,cat,1500.5,1,Text Entry,gato,cat
"""


@pytest.fixture
def bring(db, tmp_path):
    def bring(content, *flags, name="table.csv"):
        (tmp_path / name).write_text(content, "utf-8")
        call_command("log", "import", str(tmp_path / name), *flags)

    return bring


def stored(*columns):
    return [tuple(row[name] for name in columns) for row in records(export())]


CARDS = ("phase", "kind", "prompt", "answer", "response", "correct", "client_ms")
FROM_JSPSYCH = [
    ("train", "EX", "gato", "cat", "", "", ""),
    ("train", "EX", "perro", "dog", "", "", ""),
    ("quiz", "TP", "gato", "cat", "cat", "true", "1873"),
    ("quiz", "TP", "perro", "dog", "cow", "false", "2141"),
]


def test_jspsych_is_recognised_and_what_was_left_out_is_said(bring, capsys):
    bring(JSPSYCH)
    assert stored(*CARDS) == FROM_JSPSYCH
    said = capsys.readouterr().err
    assert (
        "the plugin preload (1); fixation (1); feedback (1); no right answer (1), such as 'Welcome." in said
    )
    assert stored("learner", "other_list")[:2] == [("s1", "A"), ("s1", "'=B")]
    exported = export()
    assert b"5f00" not in exported
    bring(JSPSYCH, "--name", "again")
    assert (Event.objects.count(), StoredDeck.objects.count()) == (4, 1)
    forget_learners()
    store(exported)
    assert export() == exported


def test_jspsychs_json_and_shuffled_rows_give_the_same(bring):
    trials = list(csv.DictReader(io.StringIO(JSPSYCH)))
    trials[5] |= {"response": {"Q0": "Cat"}, "correct": True, "rt": 1873.3}
    bring(json.dumps([*trials[::-1], trials[3]]), name="s1.json")
    assert stored(*CARDS) == FROM_JSPSYCH


def test_a_recruiters_id_is_hidden_and_a_file_may_be_a_person(bring):
    bring(JSPSYCH, "--column", "learner=PROLIFIC_PID")
    bring(JSPSYCH, "--column", "learner=", name="anna.csv")
    hidden, by_file = dict.fromkeys(stored("learner"))
    assert (hidden[0][0], len(hidden[0]), by_file) == ("w", 13, ("anna",))
    assert StoredDeck.objects.count() == 1


def test_a_buttons_position_is_read_by_its_options(bring):
    table = (
        'trial_type,trial_index,stimulus,response,answer,choices\nhtml-button-response,0,gato,0,cat,"{}"\n'
    )
    with pytest.raises(InputError, match="row 2: the response 0 is a button's position"):
        bring(table.format(""))
    bring(table.format('[""cow"",""cat""]'))
    assert stored("kind", "options", "response", "correct") == [("MC", "cow|cat", "cow", "false")]


def test_psychopy_has_seconds_lists_and_loops(bring):
    bring(PSYCHOPY)
    assert stored("trial", *CARDS[1:]) == [
        ("study", "EX", "gato", "m", "", "", ""),
        ("test", "TP", "gato", "m", "m", "true", "873"),
        ("test", "TP", "casa", "f", "", "false", ""),
        ("test", "TP", "casa", "f", "m", "false", "1234"),
    ]


def test_gorillas_events_become_one_row_for_each_trial(bring):
    bring(GORILLA_1.replace(",101,", ",101.0,", 3))
    assert stored(*CARDS[1:]) == [
        ("EX", "gato", "cat", "", "", "3000"),
        ("TP", "gato", "cat", "cat", "true", "12"),
        ("TP", "perro", "dog", "", "false", "8000"),
    ]
    assert stored("learner", "answered_at")[0] == ("101", "2025-03-04T10:00:02.000000Z")
    assert b"5f00" not in export()
    forget_learners()
    bring(GORILLA_2)
    assert stored("prompt", "response", "client_ms") == [("gato", "cat", "1500")]


ANY = "Who;Shown;Said;Secs;Part\nann;gato;cat;1,5;a\nann;dog;perro;2;b\nann;Hello;;1;a\n"
MAPPED = [f"--column={each}" for each in ("learner=who", "prompt=Shown", "response=said", "rt=Secs")]


def test_any_table_is_mapped_onto_a_deck_both_ways_round(bring, animals):
    bring(f"My results\n{ANY}", *MAPPED, "--deck=animals", "--rt-unit=s", "--quiz=part=B")
    assert stored("phase", "direction", "answer", "correct", "client_ms", "other_part") == [
        ("train", "recognition", "cat", "true", "1500", "a"),
        ("quiz", "production", "perro", "true", "2000", "b"),
    ]


@pytest.mark.parametrize(
    ("table", "flags", "cause"),
    [
        (ANY, MAPPED, "may be seconds"),
        (ANY, [*MAPPED, "--rt-unit=s"], "No row has a right answer"),
        (ANY, ["--column=prompt=cue"], "There is no column 'cue'. There are: who, shown"),
        (ANY, ["--column=cue=shown"], "There is no role 'cue'"),
        (ANY, ["--column=prompt=shown"], "No column was recognised as the response"),
        (JSPSYCH, ["--only=task=tset"], "No row has 'tset' in task"),
        (JSPSYCH, ["--column=answer="], "row 9: the answer to 'perro' is not known"),
        (
            JSPSYCH.replace('"dog","false"', '"hound","false"'),
            [],
            "row 9: the answer to 'perro' is 'hound' here",
        ),
        (JSPSYCH.replace('"7","12400"', '"5","12400"'), [], "row 9: row 7 has the same person, session and"),
        ('[{"trial_type": "x"', [], "Is it cut short"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(table, flags, cause, bring):
    with pytest.raises(InputError, match=cause):
        bring(table, *flags)
    assert not StoredDeck.objects.exists()


@pytest.mark.parametrize(
    ("times", "read"),
    [(["3.000", "900"], 3000), (["12,345", "900,5"], 12), (["873.125"], 873), (["1.2345E+03"], 1234)],
)
def test_a_response_time_is_read_by_the_others_in_its_column(times, read):
    assert values.milliseconds(times[0], "ms", values.decimal_marks(times)) == str(read)


def test_a_preview_stores_nothing(bring, capsys):
    bring(JSPSYCH, "--preview")
    assert "s1,3,quiz,TP,gato,cat,Cat,True,1873" in capsys.readouterr().out
    assert not StoredDeck.objects.exists()


def test_the_logs_own_layout_keeps_other_columns_too(animals):
    store(log_of("ann,1,1,train,EX,gato,cat,,,none,true,3", header=f"{HEADER},Lab Room"), animals)
    assert stored("other_lab_room") == [("3",)]


def test_the_page_previews_several_files_and_then_imports_them(staff_client, staff):
    def send(address="/logs/table/", **fields):
        files = [
            SimpleUploadedFile(f"{who}.csv", JSPSYCH.replace("s1", who).encode()) for who in ("s1", "s2")
        ]
        return staff_client.post(address, {"file": files, **fields}, follow=True).text

    assert "was written by jsPsych" in send("/logs/")
    assert "8 trial(s) of 2 people: 4 showed the answer, 0 asked for it in training" in send()
    assert "4 asked for it in training" in send(quiz="-")
    assert "No row has" in send(quiz="task=nothing")
    assert not Event.objects.exists()
    assert "Imported 8 row(s) of 2 session(s) as Lab" in send(save="yes", name="Lab")
    assert StoredDeck.objects.get().owner == staff
