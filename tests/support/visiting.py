"""Drives the page as a user does."""

from playwright.sync_api import expect

# The first answer waits for the models to load.
PATIENCE_MS = 120_000
expect.set_options(timeout=PATIENCE_MS)


class Visit:
    def __init__(self, page, server):
        self.page, self.server = page, server
        self.faults = []
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("dialog", lambda dialog: self.faults.append(f"A script opened a dialog: {dialog.message}"))
        page.on("console", lambda said: "Content Security Policy" in said.text and self.faults.append(said.text))
        own = (server.url + "/", f"blob:{server.url}/", "data:")
        page.on("request", lambda sent: sent.url.startswith(own) or self.faults.append(f"Fetched {sent.url}"))
        self._is_settled = False

    def start(self):
        """One tab serves all tests, and is reloaded only when the last has left something open."""
        self.faults.clear()
        if not self._is_settled or self.page.get_by_role("dialog").count():
            self.page.goto(self.server.link)
        self._is_settled = False

    def finish(self):
        assert not self.faults
        assert not self.page.get_by_text("failed unexpectedly").count()
        self._is_settled = True

    def go(self, name):
        self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=name).click()
        expect(
            self.page.locator(".conversation")
            if name == "Ask"
            else self.page.get_by_role("heading", name=name, exact=True)
        ).to_be_visible()
        self.settle()

    def settle(self):
        expect(self.page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")

    def idle(self):
        self.settle()
        expect(self.page.locator(".busy, .job")).to_have_count(0)
        self.settle()

    def press(self, name, within=None):
        (within or self.page).get_by_role("button", name=name).filter(visible=True).last.click()

    def choose_library(self, name):
        box = self.page.get_by_role("combobox", name="Library")
        if box.input_value() != name:
            box.click()
            self.page.get_by_role("option", name=name, exact=True).click()
        self.go("Documents")
        expect(self.page.locator(".heading")).to_contain_text(f"In {name},")
        self.idle()

    def new_library(self, name, files=None):
        self.press("New library")
        self.page.get_by_role("textbox", name="Name", exact=True).fill(name)
        self.press("Create")
        expect(self.page.locator(".heading")).to_contain_text(f"In {name},")
        expect(self.page.get_by_role("dialog")).to_have_count(0)
        if files:
            self.upload(files)

    def upload(self, files):
        """`files` maps names to contents."""
        self.settle()
        batches = self.page.locator(".batch")
        before = batches.count()
        self.give_files(files)
        expect(batches).to_have_count(before + 1)
        expect(batches.first.get_by_role("button", name="Dismiss")).to_be_visible()
        self.idle()

    def give_files(self, files):
        given = [
            {
                "name": name,
                "mimeType": "application/octet-stream",
                "buffer": data.encode() if isinstance(data, str) else data,
            }
            for name, data in files.items()
        ]
        self.page.locator("input[type=file]").last.set_input_files(given)

    def choose_mode(self, mode):
        choice = self.page.get_by_role("radio", name=mode)
        choice.click()
        expect(choice).to_be_checked()

    def choose_documents(self, name):
        self.page.get_by_role("combobox", name="Documents").click()
        self.page.get_by_role("option", name=name, exact=True).click()
        self.page.keyboard.press("Escape")

    def remove(self, name, purge=False):
        row = self.page.get_by_role("row").filter(has_text=name)
        self.press("Remove", row)
        dialog = self.page.get_by_role("dialog")
        if purge:
            dialog.get_by_text("Also erase its text").click()
        self.press("Purge" if purge else "Remove", dialog)
        expect(dialog).to_have_count(0)
        expect(self.page.locator(".documents .name", has_text=name)).to_have_count(0)
        self.idle()

    def close_drawer(self):
        self.press("Close", self.page.get_by_role("dialog"))
        expect(self.page.get_by_role("dialog")).to_have_count(0)
        self.settle()

    def send(self, question):
        self.page.get_by_test_id("stChatInputTextArea").fill(question)
        self.page.keyboard.press("Enter")

    def ask(self, question, mode="Quote"):
        """Returns the answer's card."""
        if not self.page.locator(".conversation").count():
            self.go("Ask")
        self.choose_mode(mode)
        cards = self.page.locator("article.answer")
        known = "".join(f":not([data-key={key}])" for key in cards.evaluate_all("all => all.map(a => a.dataset.key)"))
        self.send(question)
        key = self.page.locator(f"article.answer{known}").get_attribute("data-key")
        self.idle()
        return self.page.locator(f"article[data-key={key}]")

    def download(self, menu, format):
        menu.locator("[data-opens-menu]").click()
        with self.page.expect_download() as download:
            menu.locator(f"[data-format={format}]").click()
        return download.value.suggested_filename, download.value.path().read_bytes()

    def copied(self, within):
        self.press("Copy", within)
        expect(within.locator("[data-state=Copied]")).to_be_visible()
        return self.page.evaluate("navigator.clipboard.readText()")
