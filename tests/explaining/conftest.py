import pytest
from support import browser

from mrlab.explaining.threads import finder


@pytest.fixture(scope="module", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MRLAB_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="module", autouse=True)
def time_for_every_thread():
    """Gives the reruns so much time that a busy machine finds the same threads as an idle one."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(finder, "SPARE_SECONDS", 600)
        yield


@pytest.fixture(scope="module")
def chromium():
    with browser.chromium() as launched:
        yield launched


@pytest.fixture
def visit(chromium):
    """Opens a page, and fails the test if it asks for anything else, logs anything, or opens a dialog."""
    tab = chromium.new_page()
    opened, trouble = set(), []
    tab.on("request", lambda request: request.url.partition("#")[0] in opened or trouble.append(request.url))
    tab.on("console", lambda message: trouble.append(message.text))
    tab.on("pageerror", lambda error: trouble.append(error.stack))
    tab.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))

    def open_page(page, address="", size=(1600, 1000)):
        opened.add(page.as_uri())
        tab.set_viewport_size({"width": size[0], "height": size[1]})
        tab.goto(page.as_uri() + address)
        return tab

    yield open_page
    tab.close()
    assert trouble == []
