from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from handweb.studies.models import Study
from handweb.studies.planning import add_to_roster
from handweb.studies.worklist import start_visit
from tests.handweb.studies.collecting import complete, plan, scan, visit
from tests.site import ACTOR


def test_an_administrator_plans_a_study_and_pastes_its_roster(admin, new_subject):
    for code in ("P1", "P2", "Novak, A"):
        new_subject(code)
    fields = {"name": "<b>", "side": "left", "visits": 2, "scans_per_visit": 5, "gap_hours": 168}
    roster = admin.post(reverse("studies:new"), fields).url
    refused = admin.post(roster, {"subjects": "P1, P3"}).text
    assert "“P3”" in refused
    assert "P1, P3</textarea>" in refused
    page = admin.post(roster, {"subjects": "p1, P2\r\n\r\nNovak, A"}, follow=True).text
    assert "2 visits of 5 scans of the left hand, at least 7 days apart." in page
    assert "<b>" not in page
    assert Study.objects.get().participants.count() == 3


def test_a_whole_code_finds_that_person_alone(operator):
    study, _ = plan(people=12)
    page = operator.get(reverse("studies:detail", args=[study.pk]), {"q": "p1"})
    assert [standing.subject.code for standing in page.context["page"]] == ["P1"]
    assert "P1, visit 1, scan 1 of 3" in page.text


def test_a_scan_is_moved_from_its_page_and_the_move_is_shown(admin, operator):
    study, [first, second] = plan()
    visit(second), scan(enrolment := start_visit(first, ACTOR))
    stray = scan(enrolment, identity=2).scan_id
    complete(enrolment)
    move, sent = reverse("studies:move", args=[first.pk]), {"scans": stray, "visit": 2}
    assert operator.post(move, sent | {"owner": "P2"}).status_code == 403
    mistyped = admin.post(move, sent | {"owner": "P9"}).text
    assert "has that code" in mistyped
    assert f'value="{stray}" checked' in mistyped
    admin.post(move, sent | {"owner": "p2"})
    assert "P2, visit 2" in operator.get(reverse("studies:results", args=[study.pk])).text


def test_the_pages_take_as_many_queries_for_a_long_roster_as_for_a_short(admin, new_subject):
    study, [first, second] = plan()
    pages = [reverse(f"studies:{name}", args=[study.pk]) for name in ("detail", "results")]

    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert {admin.get(page).status_code for page in [*pages, "/studies/"]} == {200}
        return len(captured)

    visit(first), queries()
    few = queries()
    add_to_roster(study, ACTOR, [new_subject(f"S{n}").code for n in range(20)])
    scan(start_visit(second, ACTOR))
    assert queries() == few
