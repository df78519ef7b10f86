"""A site on which one experimenter has one of everything."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from io import BytesIO

from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from cards import store
from cards.cells import Cell
from cards.deck import Deck
from cards.item import Item
from cards.kinds import Refused
from cards.media.collecting import MediaFiles
from cards.media.naming import element
from cards.policies import Plan
from cards.protocol import Protocol
from jobs.models import Job
from jobs.running import run_pending
from knowledge.fits import queue_fit
from knowledge.models import Fit, RecallRefit
from practice import classes, joining, passwords
from practice.assignments.sittings import go_on
from practice.models import Membership
from scoring.verdict import Verdict
from students.amendments import amend
from students.logs.forms import ImportForm
from students.models import Learner, Score, Session
from students.sessions.answers import submit_answer
from students.sessions.start import start_session
from studies import payments
from studies.enrolment import steps
from studies.models import Participant, Study
from studies.monitor.exclusion import exclude
from synonyms import scores
from synonyms.models import Refit
from tests.playing import scripted
from tests.studies.helpers import condition, enrol, make_study
from tutor_site.accounts.models import Invitation, digest
from tutor_site.accounts.tokens import create_token

# Every text that someone types holds this. Unescaped, it breaks out of an attribute or an element.
TEXT = "hush' evil \" evil </title></textarea></script><x-evil>"
DECK, INVITATION = "owners-words", "invited"


@dataclass
class BusySite:
    owner: User
    study: Study
    draft: Study
    participant: Participant
    synonym_session: Session
    score: Score
    fit: Fit
    refit: Refit
    recall_refit: RecallRefit
    seat: Membership
    invitation: Invitation
    picture: str
    import_job: Job


def fill_site(owner):
    items = [Item(f"{TEXT} p{n}", (f"{TEXT} a{n}",), f"{TEXT} {n}", (TEXT,), quiz=n == 5) for n in range(6)]
    files = MediaFiles()
    picture = files.add("hush.svg", BytesIO(b"<svg><title>hush</title></svg>"))
    items[0] = replace(items[0], columns=(("picture", Cell("hush.svg", element(picture))),))
    deck = Deck(tuple(items), title=TEXT)
    version = store.save_deck(deck, DECK, owner=owner, key={"a": "e", "e": "a"}, files=files)
    study = _study(TEXT, owner, DECK, scripted("EX MC TP TP", example_seconds=0))
    people = [_take_part(study, f"hush-{number}") for number in range(4)]
    exclude(people[-1], TEXT, owner.username)
    payments.create_batch(study, owner.username)
    posting = study.postings.create(reference=TEXT, status="ACTIVE", fault=TEXT, read_at=timezone.now())
    posting.submissions.create(reference=TEXT, participant=people[0], status="AWAITING REVIEW", code=TEXT)
    fit = queue_fit(owner, study.cohort.sessions.all())
    run_pending()
    fit.refresh_from_db()
    assert fit.finished_at

    _import_log(owner)
    create_token(owner, TEXT)
    score = _synonym_score(owner, deck)
    job = Job.objects.create(task="synonyms.refit", queue="long", owner=owner, status="running", message=TEXT)
    return BusySite(
        owner=owner,
        study=study,
        draft=_study(f"{TEXT} draft", owner, DECK, Protocol(), draft=True),
        participant=people[0],
        synonym_session=score.event.session,
        score=score,
        fit=fit,
        refit=Refit.objects.create(owner=owner, job=job, title=TEXT, version="refit-1", content=b"\0\xff"),
        recall_refit=_recall_refit(version),
        seat=_pupil(owner, version),
        invitation=_invitation(),
        picture=picture,
        import_job=_import_job(owner),
    )


def _import_job(owner):
    payload, result = {"file": TEXT, "upload": ""}, {"deck": DECK, "told": [TEXT], "warnings": [TEXT]}
    return Job.objects.create(
        task="practice.import", queue="long", owner=owner, status="done", payload=payload, result=result
    )


def _study(name, owner, deck, protocol, **more):
    choice = {"name": "pick", "text": TEXT, "options": [TEXT, "No"], "accept": [TEXT]}
    return make_study(
        name,
        owner,
        **dict.fromkeys(("title", "consent", "instructions", "debrief"), TEXT),
        conditions=[condition(TEXT, deck=deck, instructions=TEXT, protocol=protocol.to_json())],
        screening=[choice],
        closing=[{"name": "comments", "text": TEXT, "kind": "text"}],
        recruiter={"codes": {"completed": TEXT}},
        bonus={"per_training_answer": 1},
        delayed_test={"after_days": 1, "instructions": TEXT},
        **more,
    )


def _play(session):
    """Typed cards get a guess from outside the deck first."""
    while card := session.card:
        if card.kind == "TP":
            with suppress(Refused):
                session = submit_answer(session, session.step, TEXT)
                continue
        session = submit_answer(session, session.step, session.deck.items[card.item].answer)
    return session


def _take_part(study, person):
    participant = enrol(study, person)
    _play(steps.begin_cards(participant))
    participant.refresh_from_db()
    steps.answer_questions(steps.caught_up(participant), "closing", {"comments": TEXT})
    participant.refresh_from_db()
    assert participant.status == "completed"
    return participant


def _synonym_score(owner, deck):
    sentence = f"{TEXT} and so on"
    items = [
        replace(each, definition=TEXT, high_context=sentence, low_context=sentence) for each in deck.items
    ]
    store.save_deck(replace(deck, items=tuple(items)), "rare", owner=owner)
    study = _study(f"{TEXT} synonyms", owner, "rare", Protocol(policy="synonyms", cards=1, quiz=False))
    session = steps.begin_cards(enrol(study, "hush-reader"))
    event = submit_answer(session, session.step, TEXT).events.get()
    scores.record(event.pk, Verdict((0.1, 0.2, 0.3, 0.4), "a model", read_as=TEXT))
    return event.scores.get()


def _import_log(owner):
    quoted = TEXT.replace('"', '""')
    log = "learner,card,attempt,phase,kind,prompt,answer,options,response,feedback,revealed\n"
    log += f'"{quoted}",1,1,train,EX,"{quoted} p0","{quoted} a0",,,none,true\n'
    file = SimpleUploadedFile("log.csv", log.encode())
    form = ImportForm(owner, {"deck": DECK, "name": f"{TEXT} import"}, {"file": file})
    assert form.is_valid()
    form.save()


def _recall_refit(version):
    """Of the imported learner, and not adopted."""
    verdict = {"answers": 300, "in_use": 0.5, "new": 0.6, "margin": 0.01, "fault": "worse", "by_gap": []}
    return RecallRefit.objects.create(
        deck=version.deck,
        direction="recognition",
        learner=Learner.objects.get(source__kind="import"),
        answers=1200,
        verdict=verdict,
        finished_at=timezone.now(),
    )


def _pupil(teacher, version):
    classroom = classes.open_class(teacher, version.deck, f"{TEXT} class")
    learner = Learner.objects.create(user=User.objects.create_user("hush-pupil"))
    passwords.make_code(joining.admit(classroom, learner, made_account=True), teacher, timezone.now())
    passwords.spend(learner.user.password_codes.get(), timezone.now())  # a restore drops an unused one
    protocol, plan = scripted("EX TP", closed_vocabulary=False), Plan(own_answers=[])
    _play(sitting := start_session(version, protocol, learner=learner, cohort=classroom.cohort, plan=plan))
    for wish in "accept", "take-back", "accept":
        amend(sitting, 2, wish)
    assignment = classroom.assignments.create(
        deck=version.deck,
        title=f"{TEXT} homework",
        direction="recognition",
        items=[item.id for item in version.deck.latest.items[:2]],
        goal="once",
        due_on=timezone.now().date(),
        time_zone="Europe/Madrid",
    )
    _play(go_on(assignment, classroom.memberships.get(), timezone.now()))
    return classroom.memberships.get()


def _invitation():
    admin = User.objects.create_superuser("inviter")
    expires_at = timezone.now() + timedelta(days=1)
    return admin.invitations.create(name=TEXT, digest=digest(INVITATION), expires_at=expires_at)
