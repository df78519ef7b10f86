"""A small site with some of everything that Melil stores, made by its pages, API and commands."""

import tomllib
from datetime import timedelta
from pathlib import Path

import tomli_w
from django.utils import timezone

from tests.backup.using import PASSWORD, browser, melil, play, run_jobs

TEMPLATES = ("paper", "planner", "synonyms")
ANIMALS = [
    "gatto,cat",
    "perro,dog",
    "pez,fish",
    "vaca,cow",
    "oso,bear",
    "lobo,wolf",
    "pájaro,bird",
    "ratón,mouse|rat",
]
POLICIES = """
format = 1
title = "Every simple policy"
consent = "Do you agree?"
delayed_test = { after_days = 2 }
[[conditions]]
name = "random"
deck = "animals"
protocol = { policy = "random", cards = 8, quiz_trained = 3 }
[[conditions]]
name = "examples"
deck = "animals"
protocol = { policy = "examples", cards = 10, quiz_trained = 3, direction = "production" }
"""
VISITS = """
format = 2
title = "Pictures, over two visits"
consent = "Do you agree?"
conditions = [{ name = "all", deck = "template-pictures", quota = 8, values = { told = "answer" } }]
within = [{ name = "way", levels = ["flip", "type"], assign = "latin" }]
recruiter = { require_id = true }
analysis = { outcome = "second.final", contrasts = { typing = "type - flip" } }
[trials]
meet = { respond = "none", after = ["sound"], steps = [{ text = "+", seconds = 0.5 }] }
flip = { respond = "flip" }
type = { respond = "type", seconds = 8, feedback = "{told}" }
pick = { respond = "choose", prompt = "sound", answer = "prompt", choices = 3 }
[[visits]]
name = "first"
blocks = [
  { name = "meet", trial = "meet", sample = 6 },
  { name = "rest", text = "Rest.", questions = [{ name = "go", text = "Ready?", options = ["Yes", "No"] }] },
  { name = "learn", trial = "{way}", past = "met", rounds = 3, until = 1, drop_after = 1 },
]
[[visits]]
name = "second"
after_days = 2
window_days = 4
bonus = 1
blocks = [
  { name = "review", trial = "type", past = "met", order = "policy", policy = "weakest", cap = 3 },
  { name = "final", trial = "pick", past = "met", role = "test" },
]
"""


def at_step(step):
    return lambda state: state["step"] >= step


def in_a_retry(state):
    return state["card"]["attempt"] > 1


def in_the_quiz(state):
    return state["card"]["phase"] == "quiz" and state["card"]["number"] % 2 == 0


class SiteMaker:
    """Fills a site in the current folder. `notes` tells a later reader where everything is."""

    def __init__(self):
        from django.contrib.auth.models import User

        from tutor_site.accounts.tokens import create_token

        melil("migrate")
        melil("deck", "list")  # which stores the bundled ones
        owner = User.objects.create_user("owner", password=PASSWORD, is_staff=True)
        User.objects.create_user("pupil", password=PASSWORD)
        self.owner, self.pupil, self.links = browser("owner"), browser("pupil"), {}
        self.notes = {"api token": create_token(owner, "upgrades"), "sessions": {}, "participants": {}}

    def save_animals(self, rows, name="animals"):
        Path("animals.csv").write_text("\n".join(["prompt,answer", *rows]), encoding="utf-8")
        melil("deck", "import", "animals.csv", "--name", name, "--owner", "owner")

    def open_study(self, name, design):
        Path(f"{name}.toml").write_text(design, encoding="utf-8")
        shown = melil("study", "create", "--file", f"{name}.toml", "--name", name, "--owner", "owner")
        self.links[name] = shown.splitlines()[-1]

    def play(self, name, address, until=None):
        from students.models import Session

        token = address.split("/")[-2]
        key = {item.prompt: item.answer for item in Session.objects.get(token=token).deck.items}
        last = play(token, key, until or (lambda state: False))[-1]
        assert last["done"] != bool(until), f"{name} never came to the place to stop"
        if until:
            self.notes["sessions"][name] = token, key
        return last

    def take_part(self, study, name, until=None):
        visitor = browser()
        home = self.notes["participants"][name] = visitor.get(self.links[study], {"id": name}).url
        visitor.post(home, {"stage": "consent", "choice": "agree"})
        visitor.post(home, {"stage": "screening", "q-english": "Yes"})
        visitor.get(home)
        last = self.play(name, visitor.post(home, {"stage": "instructions"}).url, until)
        if not until:
            visitor.get(home)
            closing = {"difficulty": "Easy", "took_notes": "No", "comments": "¡Olé!"}
            closing |= {"attention": "Seldom", "attention_again": "Disagree"}
            visitor.post(home, {"stage": "closing"} | {f"q-{name}": closing[name] for name in closing})
        return last

    def practise(self, name, until=None, deck="animals", **form):
        self.play(name, self.pupil.post(f"/learn/decks/{deck}/start/", form).url, until)

    def fit(self, model):
        wanted = {"study": "paper", "models": [model, "uniform"]}
        return self.api("post", "fits/", wanted)["id"]

    def api(self, method, path, body):
        headers = {"authorization": f"Bearer {self.notes['api token']}"}
        reply = getattr(browser(), method)(f"/api/v1/{path}", body, "application/json", headers=headers)
        assert reply.status_code < 300, reply.content
        return reply.json()

    def three_days_ago(self):
        from practice.models import Classroom

        self.save_animals(ANIMALS)
        self.open_study("policies", POLICIES)
        for name in ("delayed-due", "delayed-begun", "delayed-done"):
            self.take_part("policies", name)
        self.open_study("visits", VISITS)
        Path("visits.toml").write_text(melil("study", "design", "visits"), encoding="utf-8")
        for name in ("second-due", "second-begun", "second-done"):
            self.take_part("visits", name)
        self.owner.post("/learn/classes/", {"name": "Class 4b", "deck": "animals"})
        self.pupil.post(Classroom.objects.get().join_path)
        self.practise("first sitting")
        self.practise("first sitting in production", direction="production")
        self.practise("review on an old version", at_step(3))
        self.save_animals(["gato,cat", *ANIMALS[1:]])
        self.practise("sitting on the edited item")
        self.save_animals([*reversed(ANIMALS[2:]), "gato,cat", "perro,dog|hound", "rana,frog"])

    def practice_today(self):
        self.practise("review", at_step(4))
        self.practise("review in production", at_step(3), direction="production")
        self.practise("planner, returning", at_step(3), policy="planner", typing="on")
        self.practise("synonyms in practice", at_step(3), deck="rare-words")
        guest = browser().post("/api/v1/sessions/", {"deck": "verbs"}, "application/json").json()
        self.play("guest, before any answer", f"/{guest['token']}/", at_step(1))
        self.notes["pages"] = {
            "pupil": {"/learn/": "animals", "/learn/decks/animals/": "gato"},
            "owner": {"/learn/classes/1/": "pupil", "/decks/animals/": "rana", "/logs/": "old lab"},
        }

    def homework_today(self):
        """After `practice_today`, whose pages it adds to."""
        from practice.models import Classroom

        self.owner.post("/learn/classes/1/manage/", {"deck": "spanish"})
        join, newcomer = Classroom.objects.get().join_path, browser()
        newcomer.post(join, {"username": "newcomer", "password1": PASSWORD, "password2": PASSWORD})
        due = (timezone.now() + timedelta(days=3)).date()
        for number, (deck, goal) in enumerate([("animals", "test"), ("spanish", "twice")], start=1):
            wanted = {"deck": deck, "goal": goal, "sample": 5, "direction": "production", "due_on": due}
            assert self.owner.post("/learn/classes/1/homework/new/", wanted).status_code == 302
            self.play(f"homework {number}", newcomer.post(f"/learn/homework/{number}/start/").url)
        self.play("homework, halfway", self.pupil.post("/learn/homework/2/start/").url, at_step(8))
        self.notes["tables"] = {"owner": ["/learn/classes/1/homework.csv"]}
        self.notes["pages"]["newcomer"] = {"/learn/homework/": "Finished"}
        self.notes["pages"]["owner"]["/learn/classes/1/manage/"] = Classroom.objects.get().short_code[:3]

    def a_cards_actions(self):
        """The deck's owner does all that a card offers, and stops in mid-sitting."""
        self.save_animals(ANIMALS, "own-animals")
        choices = {"daily_minutes": 10, "daily_new": 0, "target": 85, "time_zone": "Pacific/Auckland"}
        assert self.owner.post("/learn/settings/", choices).status_code == 302
        address = self.owner.post("/learn/decks/own-animals/start/").url
        api = f"/api/v1/sessions/{address.split('/')[-2]}/"

        def act(action, **body):
            state = self.owner.get(api).json()
            body = {"step": state["step"], "item": state["card"]["item"]} | body
            reply = self.owner.post(f"{api}{action}/", body, "application/json")
            assert reply.status_code == 200, reply.content

        act("know")
        act("suspend")
        step = self.play("actions", address, lambda state: state["card"]["kind"] == "TP")["step"]
        act("answers", response="a slip")
        act("undo")
        act("answers", response="a beast")
        act("corrections", step=step + 2, wish="accept")
        act("edits", answer="creature")
        self.play("actions", address, at_step(step + 5))
        pages = {"/learn/decks/own-animals/": "a beast", "/learn/decks/own-animals/suspended/": "perro"}
        self.notes["pages"]["owner"] |= pages | {"/learn/settings/": '"Pacific/Auckland" selected'}

    def studies_today(self):
        for name, until in (("delayed-begun", at_step(2)), ("delayed-done", None)):
            self.play(name, browser().post(self.notes["participants"][name], {"stage": "delayed"}).url, until)
        for name, until in (("second-begun", at_step(3)), ("second-done", None)):
            self.play(name, browser().post(self.notes["participants"][name], {"stage": "second"}).url, until)
        self.take_part("visits", "first-halfway", at_step(9))
        self.take_part("policies", "delayed-waiting")
        for number in (1, 2):  # places are balanced, so these cover both conditions
            self.take_part("policies", f"simple-policy-{number}", at_step(5))
        for template in TEMPLATES:
            design = melil("study", "template", template)
            document = tomllib.loads(design)
            document.setdefault("bonus", {})["per_quiz_answer"] = 0.25
            document.setdefault("recruiter", {})["require_id"] = True
            self.open_study(template, tomli_w.dumps(document))
            self.take_part(template, f"{template}-finished")
            self.take_part(template, f"{template}-mid-quiz", in_the_quiz)
        for template in ("planner", "synonyms"):
            for number in (1, 2):
                self.take_part(template, f"{template}-halfway-{number}", at_step(12))
        self.take_part("paper", "paper-mid-retry", in_a_retry)
        excluded = self.take_part("paper", "paper-excluded")["learner"]
        self.api("patch", f"participants/{excluded}/", {"exclusion_reason": "Took notes"})
        for name in ("paper-paid", "paper-withdrawn"):
            self.take_part("paper", name)
        melil("study", "bonuses", "paper")
        browser().post(self.notes["participants"]["paper-withdrawn"] + "withdraw/")
        self.notes["participants"]["paper-withdrawn"] = f"{self.links['paper']}?id=paper-withdrawn"
        self.take_part("paper", "paper-unpaid")
        self.notes["participants"]["at-consent"] = browser().get(self.links["paper"], {"id": "late"}).url
        for pk in range(1, len(self.links) + 1):
            for page in ("", "design/", "bonuses/", "live/results/", "visits/", "results/"):
                self.notes["pages"]["owner"][f"/studies/{pk}/{page}"] = ""

    def logs_and_models(self):
        from students.models import Event

        token, _ = self.notes["sessions"]["paper-mid-quiz"]
        step = browser().get(f"/api/v1/sessions/{token}/").json()["step"]
        browser().post(
            f"/api/v1/sessions/{token}/answers/", {"step": step, "response": "?!"}, "application/json"
        )
        self.owner.post(
            f"/synonyms/review/{Event.objects.filter(response='potato').last().pk}/", {"level": "3"}
        )
        melil("log", "export", "--study", "paper", "--out", "paper.csv")
        lines = Path("paper.csv").read_text(encoding="utf-8").splitlines(keepends=True)
        Path("learner.csv").write_text("".join(lines[:13]), encoding="utf-8")
        melil("log", "import", "learner.csv", "--prefix", "lab-", "--name", "old lab", "--owner", "owner")
        self.notes["finished fit"] = self.fit("personal")
        run_jobs()
        self.notes["pages"]["owner"][f"/models/{self.notes['finished fit']}/"] = ""
        self.notes["queued fit"] = self.fit("personal")
