"""Someone at the installed Firefox, which is driven through Marionette."""

import gc
import shutil
from contextlib import contextmanager

from marionette_driver import By, Wait, errors
from marionette_driver.marionette import Marionette

from tests.support.missing import missing
from tests.support.waiting import PATIENCE

# With these, and Marionette's own, it calls nothing but the address that it is given.
_QUIET = {
    "app.normandy.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
}
_NOT_YET = (
    errors.NoSuchElementException,
    errors.StaleElementException,
    errors.ElementNotInteractableException,
    errors.ElementClickInterceptedException,
)
_ERRORS = """return Services.console.getMessageArray()
    .filter((each) => each instanceof Ci.nsIScriptError && each.logLevel === each.error)
    .filter((each) => each.sourceName.startsWith(arguments[0]))
    .map((each) => each.errorMessage)"""


class Firefox:
    """Things are named by their text or label. `within` is an XPath. Each step waits its turn."""

    def __init__(self, driver):
        self.driver = driver

    def push(self, name, within=""):
        named = f'[normalize-space()="{name}" or @aria-label="{name}"]'
        self._on(f"{within}//*[self::a or self::button]{named}[not(@disabled)]", "click")

    def type(self, label, text):
        self._on(f'//*[@id=//label[.="{label}"]/@for]', "send_keys", text)

    def sees(self, text, within="//main"):
        def has_it(driver):
            return text in driver.find_element(By.XPATH, within).text

        Wait(self.driver, PATIENCE, ignored_exceptions=_NOT_YET).until(
            has_it, message=f"{text} in {within}"
        )

    def errors_of(self, origin):
        """What the scripts from there have thrown."""
        with self.driver.using_context("chrome"):
            return self.driver.execute_script(_ERRORS, [origin])

    def _on(self, path, verb, *args):
        def is_done(driver):
            getattr(driver.find_element(By.XPATH, path), verb)(*args)
            return True

        Wait(self.driver, PATIENCE, ignored_exceptions=_NOT_YET).until(is_done, message=path)


@contextmanager
def launched(folder, monkeypatch):
    program = shutil.which("firefox-esr") or shutil.which("firefox") or missing("Firefox")
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("MOZ_DISABLE_NONLOCAL_CONNECTIONS", "1")  # it would rather end
    places = {"workspace": str(folder), "gecko_log": str(folder / "firefox.log")}
    driver = Marionette(bin=program, app="fxdesktop", port=0, headless=True, prefs=_QUIET, **places)
    try:
        driver.start_session()
        driver.set_window_rect(width=1280, height=900)
        yield Firefox(driver)
    finally:
        profile = driver.instance.profile
        driver.cleanup()
        profile.cleanup()
        gc.collect()  # it leaves sockets open while it waits for the start
