"""Lets Mealybug drive form.html in headless Chromium. See docs/tutorial-web-form.md."""

import os
import shutil
import sys
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

PAGE = Path(__file__).resolve().with_name("form.html").as_uri()
EMAILS = {"good_email": "ada@example.org", "bad_email": "ada"}


def start_browser():
    options = webdriver.ChromeOptions()
    options.add_argument("--headless=new")
    # The page is a local file, so the browser needs no network.
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    if os.name == "posix" and os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # As root, in a container, Chromium has none.
    driver = shutil.which("chromedriver") or sys.exit("chromedriver is not on the PATH")
    return webdriver.Chrome(service=Service(driver), options=options)


def heading(browser):
    return browser.find_element(By.TAG_NAME, "h1").text


def step(browser, symbol):
    control = browser.find_element(By.ID, "email" if symbol in EMAILS else symbol)
    if not (control.is_displayed() and control.is_enabled()):
        return "!refused"
    if symbol in EMAILS:
        control.clear()
        control.send_keys(EMAILS[symbol])
    else:
        control.click()
    return heading(browser)


with start_browser() as browser:
    for line in sys.stdin:
        request, _, symbol = line.rstrip("\n").partition(" ")
        if request == "reset":
            browser.get(PAGE)
            answer = f"ok {heading(browser)}"
        else:
            answer = step(browser, symbol)
        print(answer, flush=True)
