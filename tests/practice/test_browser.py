"""A learner's and a teacher's way through the site in Chromium, with axe-core on every page."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from cards import store
from cards.deck import Deck
from cards.item import Item
from practice.classes import open_class
from students.models import Session
from tests.playing import play_to_the_end, right_answer, until_it_listens
from tests.practice.helpers import PASSWORD, Person, missing, wait

pytestmark = pytest.mark.django_db(transaction=True)
expect.set_options(timeout=20_000)

WCAG_22_AA = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]}
RULES_ABOUT_COLOUR = {"runOnly": ["color-contrast", "link-in-text-block"]}


def violations(page, rules=WCAG_22_AA):
    if not page.evaluate("'axe' in window"):
        page.evaluate(f"() => {{{Axe().axe_script}}}")
    options = rules | {"resultTypes": ["violations"]}
    found = page.evaluate("async (options) => (await axe.run(options)).violations", options)
    return [(rule["id"], node["html"][:200]) for rule in found for node in rule["nodes"]]


def fits_a_phone(page):
    return page.evaluate("document.documentElement.scrollWidth") == 360


def check(page, text):
    """The page says this, fits a phone, and passes in both colour schemes."""
    expect(page.locator("main")).to_contain_text(text)
    assert fits_a_phone(page)
    for scheme, rules in ("dark", RULES_ABOUT_COLOUR), ("light", WCAG_22_AA):
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        assert violations(page, rules) == []


def press(page, name):
    page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).first.click()


def latest():
    return Session.objects.latest("pk")


def answer(page, text):
    session = latest()
    until_it_listens(page)
    with page.expect_response(lambda response: response.request.method == "POST"):
        if session.card.kind == "TP":
            page.get_by_label("Your answer").fill(text)
            page.keyboard.press("Enter")
        else:
            page.get_by_role("button", name=text if session.card.kind == "MC" else "Next").click()
    expect(page.locator("[name=step]")).to_have_value(str(session.step + 1))


def sign_up(page, name):
    page.get_by_label("Username").fill(name)
    for field in page.locator("[type=password]").all():
        field.fill(PASSWORD)
    page.keyboard.press("Enter")


def test_axe_can_fail(page):
    page.set_content("<main><input><p style='color: #ccc'>faint</p></main>")
    assert {"label", "color-contrast"} <= {rule for rule, _ in violations(page)}
    assert {rule for rule, _ in violations(page, RULES_ABOUT_COLOUR)} == {"color-contrast"}


@pytest.mark.slow
def test_a_guest_learns_signs_up_comes_back_and_leaves(page, five, django_user_model):
    page.goto("/")
    check(page, "Start")
    page.goto("/learn/")
    check(page, "Pick a deck")
    press(page, "Five verbs")
    page.get_by_text("Options").click()
    check(page, "6 new items")
    press(page, "Start learning")
    check(page, "I speak now")
    while (session := latest()).card.kind != "MC":
        answer(page, "")
    check(page, "I don’t know")
    wrong = next(option for option in session.card.options if option != session.card.item)
    answer(page, session.deck.items[wrong].answer)
    check(page, "Not right")
    expect(page.locator(".review button.right")).to_contain_text(right_answer(session))
    play_to_the_end(latest())
    page.reload()
    check(page, "Sitting finished")

    press(page, "Sign up to keep your progress")
    check(page, "comes with you")
    sign_up(page, "ana")
    expect(page.locator("main")).to_contain_text("6 of 30 met")
    wait(days=3)
    page.reload()
    page.get_by_text("Progress on").click()
    check(page, "Reviews coming up")

    press(page, "Review Five verbs")
    check(page, "I don’t know")
    session = latest()
    asked = session.deck.items[session.card.item]
    other_tense = next(
        item for item in session.deck.items[:6] if item != asked and item.tags[2:] == asked.tags[2:]
    )
    answer(page, other_tense.answer)
    check(page, "Right verb and person")

    page.goto("/learn/data/")
    check(page, "Download")
    page.get_by_label("password").fill(PASSWORD)
    page.once("dialog", lambda dialog: dialog.accept())
    with page.expect_navigation():
        press(page, "Delete my account")
    assert not django_user_model.objects.exists() and not Session.objects.exists()
    page.goto("/accounts/login/")
    check(page, "Log in")


@pytest.mark.slow
def test_a_teacher_pastes_a_deck_and_a_learner_joins(page, teacher, log_in):
    log_in(teacher)
    page.goto("/decks/new/")
    page.get_by_label("Or paste the cards").fill("verb,yo,tú,él\nmirar,miro,miras,mira\nser,soy,eres,es")
    check(page, "6 items")
    press(page, "Save the deck")
    check(page, "Saved.")
    press(page, "Share with a class")
    page.get_by_label("name").fill("Year 9")
    check(page, "Open a class")
    press(page, "Open the class")
    link, class_page = page.locator(".copy code").inner_text(), page.url

    page.context.clear_cookies()
    page.goto(link)
    check(page, "What your teacher can see")
    sign_up(page, "ben")
    check(page, "Year 9")
    Person(type(teacher).objects.get(username="ben")).sit(missing("tú"), "my-cards")
    page.reload()
    check(page, "What you know now")

    log_in(teacher)
    page.goto(class_page)
    check(page, "No homework yet")
    press(page, "Mistakes")
    check(page, "second person")
    page.get_by_label("This class").get_by_role("link", name="Learners").click()
    check(page, "second person")
    press(page, "ben")
    check(page, "ben")


@pytest.mark.slow
def test_long_and_right_to_left_text_fits_the_cards_and_the_progress_page(page, teacher, log_in):
    items = (Item("שלום עולם", ("مرحبا بالعالم",)), Item("x" * 120, ("y" * 40,)))
    stored = store.save_deck(Deck(items, "ש" * 80, "he", "ar"), "odd", owner=teacher).deck
    teacher.username, teacher.is_staff = "t" * 100, True
    teacher.save()
    classroom = open_class(teacher, stored, "c" * 80)
    log_in(type(teacher).objects.create_user("u" * 100))
    page.goto(classroom.join_path)
    assert fits_a_phone(page)
    press(page, "Join as")
    page.goto("/learn/decks/odd/")
    press(page, "Start learning")
    while latest().card.kind != "MC":
        answer(page, "")
    answer(page, right_answer(latest()))
    check(page, "مرحبا بالعالم")
    session = play_to_the_end(latest(), lambda session: "z" * 120 * (session.card.kind == "TP"))
    for address in "/learn/", "/learn/decks/odd/":
        page.goto(address)
        check(page, "ש" * 80)

    def too_wide(*addresses):
        return [address for address in addresses if not (page.goto(address).ok and fits_a_phone(page))]

    assert too_wide("/", session.get_absolute_url(), "/learn/data/") == []
    log_in(teacher)
    room, seat = classroom.get_absolute_url(), classroom.memberships.get().pk
    assert too_wide("/learn/classes/", room, f"{room}learners/{seat}/") == []
    assert too_wide(*(f"{room}{tab}/" for tab in ("learners", "hard", "manage", "homework/new"))) == []
    assert (
        too_wide("/models/", f"/models/groups/{session.cohort_id}/", f"/models/sessions/{session.pk}/") == []
    )
    assert too_wide("/decks/", "/decks/odd/edit/", "/decks/odd/versions/", "/decks/odd/") == []
    check(page, "ש" * 80)


@pytest.mark.slow
def test_a_part_is_chosen_and_its_ending_leads_to_what_was_missed(page, five):
    page.goto("/learn/decks/five/")
    page.get_by_text("Tenses").click()
    check(page, "10 items")
    press(page, "Future")
    page.wait_for_url("**/play/**")
    play_to_the_end(latest(), missing("hablarás"))
    page.reload()
    check(page, "What you missed")
    press(page, "Practise this one")  # from a page that sends no referrer, past the CSRF check
    check(page, "tú hablarás")
    play_to_the_end(latest())
    page.goto("/learn/decks/five/")
    check(page, "What you know now")
    head = page.locator(".heat").get_by_role("button", name="mirar")
    assert min(head.bounding_box()[side] for side in ("width", "height")) >= 44
    head.click()
    check(page, "mir")
