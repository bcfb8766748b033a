"""HDFS's Browse page, used for a while with no reload."""

import secrets
from urllib.parse import quote

import pytest
import urllib3
from playwright.sync_api import expect
from support.cluster import names_in, write_file

pytestmark = pytest.mark.cluster
expect.set_options(timeout=60_000)


@pytest.fixture
def folder(lab, page):
    """A folder with the files a to d, open in the page."""
    folder = f"/browsed-{secrets.token_hex(4)}"
    for name in "abcd":
        write_file(lab, f"{folder}/{name}", f"start of {name}\n{'.' * 40_000}\nend of {name}")
    page.goto(f"{lab.hdfs_url}/explorer.html#{folder}")
    return folder


def row(page, name):
    return page.locator(f"tr[inode-path='{name}']")


def test_only_the_confirmed_deletions_happen(lab, page, folder):
    deletions = []
    page.on("request", lambda request: request.method == "DELETE" and deletions.append(request.url))

    for name, button in (("a", "Cancel"), ("b", "Delete"), ("c", "Cancel"), ("d", "Delete")):
        row(page, name).locator(".glyphicon-trash").click()
        page.locator("#delete-modal").get_by_role("button", name=button, include_hidden=True).click()
        expect(page.locator("#delete-modal")).to_be_hidden()
        if button == "Delete":
            expect(row(page, name)).to_have_count(0)

    assert names_in(lab, folder) == ["a", "c"]
    assert len(deletions) == 2


def test_each_preview_shows_its_own_file(page, folder):
    opened = []
    page.on("request", lambda request: "noredirect" in request.url and opened.append(request.url.split("?")[0][-1]))

    for name in "abca":
        row(page, name).get_by_text(name, exact=True).click()
        page.click("#file-info-preview-head")
        expect(page.locator("#file-info-preview-body")).to_have_value(f"start of {name}\n".ljust(32768, "."))
        page.click("#file-info-preview-tail")
        expect(page.locator("#file-info-preview-body")).to_have_value(f"\nend of {name}".rjust(32768, "."))
        page.click("#file-info .close")

    assert "".join(opened) == "aabbccaa"


def test_a_slow_preview_is_given_up_with_its_dialog(page, folder):
    held = []
    page.route(lambda url: f"{folder}/a?op=OPEN" in url, lambda route: held.append(route))
    row(page, "a").get_by_text("a", exact=True).click()
    with page.expect_request(lambda request: "op=OPEN" in request.url):
        page.click("#file-info-preview-head")

    with page.expect_event("requestfailed"):
        page.click("#file-info .close")

    expect(page.locator("#alert-panel")).to_be_hidden()


@pytest.mark.parametrize("name", ["作业 1", "100%", "a%20b #2?"])
def test_a_reload_stays_in_the_folder(lab, page, folder, name):
    write_file(lab, f"{folder}/{name}/inside", "")
    page.reload()
    row(page, name).get_by_text(name).click()
    expect(row(page, "inside")).to_be_visible()

    page.reload()

    expect(row(page, "inside")).to_be_visible()
    expect(page.locator("#directory")).to_have_value(f"{folder}/{name}")
    page.go_back()
    expect(row(page, "a")).to_be_visible()


def test_a_name_in_an_error_stays_text(lab, page, folder):
    name = "<b>bold"
    url = f"{lab.hdfs_url}/webhdfs/v1{folder}/{quote(name)}?op=CREATE&user.name=root"
    assert urllib3.request("PUT", url, body="taken").status == 201

    page.click("[data-target='#modal-upload-file']")
    page.set_input_files("#modal-upload-file-input", {"name": name, "mimeType": "text/plain", "buffer": b"new"})
    page.click("#modal-upload-file-button")

    expect(page.locator("#alert-panel-body")).to_contain_text(f"Couldn't upload the file {name}.")
