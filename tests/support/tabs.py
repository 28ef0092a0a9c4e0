"""The server's pages through Flask's test client, as a browser without scripts would use them."""

import io
from urllib.parse import urljoin

import lxml.html
from werkzeug.datastructures import FileStorage, MultiDict

from tests.support.served import wait_until


def _words(element):
    return " ".join(element.text_content().split())


class Tab:
    """One page, as it was when it was loaded, with what has been entered since."""

    def __init__(self, client, path="/"):
        self.client = client
        self._show(client.get(path, follow_redirects=True))

    def _show(self, response):
        assert response.status_code == 200, response.request.path
        self.path, self.page = response.request.path, lxml.html.fromstring(response.text)
        self._files = []
        return self

    def copy(self):
        return Tab(self.client, self.path)

    def reload(self):
        return self._show(self.client.get(self.path, follow_redirects=True))

    @property
    def text(self):
        return _words(self.page.body)

    def texts(self, xpath):
        return list(map(_words, self.page.xpath(xpath)))

    @property
    def rows(self):
        """Each row's text, by its heading."""
        headings = self.page.xpath("//tbody//th[@scope='row']")
        return {_words(heading): _words(heading.getparent()) for heading in headings}

    def _one(self, xpath, words):
        named = [(own, own.get("aria-label") or _words(own)) for own in self.page.xpath(xpath)]
        found = [own for own, name in named if words in name]
        assert found, (words, [name for _, name in named])
        return found[0]

    def field(self, label):
        found = self._one("//label | //input[@aria-label]", label)
        if found.tag == "label":
            return (
                self.page.get_element_by_id(found.get("for"), None)
                if found.get("for")
                else found.find("input")
            )
        return found

    def fill(self, label, value):
        """`value` is a text, the words of an option, or whether a box is ticked."""
        field = self.field(label)
        if field.tag == "select":
            field.value = next(o.get("value") for o in field.iter("option") if value in o.text)
        elif isinstance(value, bool):
            field.checked = value
        else:
            field.value = value
        return self

    def chosen(self, label):
        field = self.field(label)
        return next(own.text for own in field.iter("option") if own.get("value") == field.value)

    def attach(self, label, files):
        name = self.field(label).name
        self._files += [(name, *own) for own in files.items()]
        return self

    def _data(self, form):
        data = MultiDict(form.form_values())
        for field, name, content in self._files:
            content = content if isinstance(content, bytes) else content.encode()
            data.add(field, FileStorage(io.BytesIO(content), name))
        return data

    def press(self, words, times=1):
        button = self._one("//button", words)
        form = next(button.iterancestors("form"))
        for _ in range(times):
            action = button.get("formaction") or form.action
            response = self.client.post(action, data=self._data(form), follow_redirects=True)
        return self._show(response)

    def save(self):
        """What the page's script does at each change."""
        (form,) = self.page.xpath("//form[@data-save]")
        form.fields["shown"] = self.client.post(form.get("data-save"), data=self._data(form)).text
        return self

    def link(self, words):
        return urljoin(self.path, self._one("//a", words).get("href"))

    def follow(self, words):
        return self._show(self.client.get(self.link(words), follow_redirects=True))

    def wait(self):
        """Until no check and no reading is under way."""
        wait_until(lambda: not self.reload().page.xpath("//*[@data-progress or @data-reading]"))
        return self
