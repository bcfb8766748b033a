"""Hadoop's own pages, in a browser on the host."""

import re
import secrets
from collections import deque
from urllib.parse import urldefrag, urljoin, urlsplit

import pytest
from support.cluster import eventually, get, write_file

pytestmark = pytest.mark.cluster

# Hadoop reports these with status 200.
BROKEN = re.compile(
    "Sorry, got error|Failed while trying|Failed redirect|Aggregation is not enabled|Logs not available"
)
# Some pages send the browser on by themselves, which counts as a link.
FORWARD = re.compile(r'<meta http-equiv="refresh" content="\d+; *url=(?P<url>[^"]+)"', re.IGNORECASE)


def kind_of(url):
    """One page of each kind is enough: one job of many, and one counter of a job's fifty."""
    return re.sub(r"\d{4,}|(?<=singlejobcounter).*|(?<=singletaskcounter).*|(?<=apps/)[A-Z_]+", "", urlsplit(url).path)


def links_on(page, url):
    page.goto(url)
    # The pages of HDFS are drawn from later requests.
    page.wait_for_function("!window.jQuery?.active")
    page.evaluate("new Promise(drawn => setTimeout(drawn, 100))")
    return page.eval_on_selector_all("a[href]", "links => links.map(link => link.href)")


def crawl(page, starts, application):
    """Opens every kind of page that links lead to, and gives each one's text."""
    ours = application.removeprefix("application_")
    queue, seen, texts = deque((url, "the test") for url in starts), set(), {}
    dead = []
    while queue:
        url, source = queue.popleft()
        if (kind := (urlsplit(url).port, kind_of(url))) in seen:
            continue
        seen.add(kind)
        response = page.context.request.get(url, headers={"Accept": "text/html,*/*"})
        texts[url] = response.text()
        if not response.ok or BROKEN.search(texts[url]):
            dead.append(f"{url}, linked from {source}: {response.status} {BROKEN.findall(texts[url])}")
            continue
        if "html" not in response.headers.get("content-type", ""):
            continue
        forward = FORWARD.search(texts[url])
        for link in [urljoin(response.url, forward["url"])] if forward else links_on(page, url):
            job = re.search(r"\d{13}_\d{4}", link)
            if link.startswith("http") and "apache.org" not in link and (not job or job[0] == ours):
                assert urlsplit(link).hostname in ("localhost", "127.0.0.1"), f"{url} links to {link}"
                queue.append((urldefrag(link).url, url))
    assert not dead, "\n".join(dead)
    return texts


def test_every_link_works_during_and_after_a_job(lab, page, job_in_containers):
    job = job_in_containers
    during = crawl(page, [job.tracking_url, lab.yarn_url], job.application)
    mapper_log = next(url for url in during if re.search(r"containerlogs/.*/root/?$", url))
    page.goto(re.sub(r"_\d{6}/", "_000002/", mapper_log))
    page.get_by_role("link", name="stderr").first.click()
    assert "said-by-the-mapper" in page.inner_text("body")

    assert job.finish() == 0
    application = f"{lab.yarn_url}/ws/v1/cluster/apps/{job.application}"
    eventually(lambda: '"logAggregationStatus":"SUCCEEDED"' in get(application))
    page.goto(job.tracking_url)
    assert page.url.startswith(f"{lab.history_url}/jobhistory/job/")
    starts = [page.url, f"{lab.yarn_url}/cluster/app/{job.application}"]
    after = crawl(page, starts, job.application)
    assert any("/jobhistory/logs/" in url for url in after)

    page.goto(starts[0].replace("/job/", "/attempts/").rstrip("/") + "/m/SUCCESSFUL")
    page.get_by_role("link", name="logs", exact=True).click()
    assert "said-by-the-mapper" in page.inner_text("body")
    assert "said-by-the-mapper" in lab.exec("yarn", "logs", "-applicationId", job.application).stdout


def test_every_link_of_hdfs_works(lab, page):
    page.goto(f"{lab.hdfs_url}/dfshealth.html#tab-datanode")
    datanode = page.locator("#table-datanodes a").first.get_attribute("href")
    pages = crawl(page, [lab.hdfs_url, datanode], "")
    assert any(url.endswith("explorer.html") for url in pages)


def test_upload_and_download(lab, page, tmp_path):
    folder = f"/browsed-{secrets.token_hex(4)}"
    file = tmp_path / "notes.txt"
    # Far more than the sockets on its way can hold.
    file.write_text("你好 from the browser\n" * 2_000_000, encoding="utf-8")
    write_file(lab, f"{folder}/earlier", "")

    page.goto(f"{lab.hdfs_url}/explorer.html#{folder}")
    page.click("[data-target='#modal-upload-file']")
    page.set_input_files("#modal-upload-file-input", file)
    page.click("#modal-upload-file-button")
    page.get_by_text("notes.txt").click()
    with page.expect_download() as download:
        page.click("#file-info-download")
    assert download.value.path().read_bytes() == file.read_bytes()
