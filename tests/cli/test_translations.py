"""Every string of the workbench has its translations, and they take the same arguments."""

import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

TRANSLATIONS = Path(__file__).parents[2] / "translations"
LANGUAGES = ["de", "zh_CN", "en"]


@pytest.fixture(scope="module")
def updated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("translations")
    shutil.copytree(TRANSLATIONS, folder, dirs_exist_ok=True)
    # A class that lupdate cannot find gets another context than it has at run time, and so no translations.
    assert subprocess.run([TRANSLATIONS / "update", folder], check=True, capture_output=True).stderr == b""
    return folder


def messages(folder, language):
    contexts = ElementTree.parse(folder / f"vernier_{language}.ts").iter("context")
    return {
        (context.findtext("name"), message.findtext("source")): message.find("translation")
        for context in contexts
        for message in context.iter("message")
    }


def marks(text):
    return sorted(re.findall(r"%L?\d|%n|</?\w+>|\*\.\w+", text)), text.count("&")


@pytest.mark.parametrize("language", LANGUAGES)
def test_none_is_missing_or_left_over(updated, language):
    assert messages(updated, language).keys() == messages(TRANSLATIONS, language).keys(), "run translations/update"
    for (_, source), translation in messages(TRANSLATIONS, language).items():
        assert translation.get("type") is None, source
        for text in [form.text for form in translation] or [translation.text]:
            assert text, source
            assert marks(text) == marks(source), source


@pytest.mark.parametrize("language", LANGUAGES[:2])
def test_they_say_that_a_machine_made_them(language):
    assert "Machine-translated" in (TRANSLATIONS / f"vernier_{language}.ts").read_text(encoding="utf-8")


def test_no_widget_is_given_words_that_bypass_tr():
    setters = "setText|setToolTip|setPlaceholderText|setAccessibleName|setWindowTitle|setLabel|addItem|addAction|addTab"
    bare = re.compile(
        rf'(?:{setters}|new Q(?:Label|PushButton|CheckBox|GroupBox))\((?:QStringLiteral\()?"[^"]*[a-z]{{3}}'
    )
    sources = [*TRANSLATIONS.parent.glob("views/**/*.cpp"), *TRANSLATIONS.parent.glob("app/workbench/**/*.cpp")]
    assert [(source.name, found) for source in sources for found in bare.findall(source.read_text())] == []


def test_the_engine_still_says_what_the_window_translates():
    """A message may be put together from parts, so one source file has to have all of its words."""
    sources = [set(re.findall(r"\w+", path.read_text())) for path in TRANSLATIONS.parent.glob("engine/**/*.[ch]*")]
    phrases = [source for context, source in messages(TRANSLATIONS, "de") if context == "Engine"]
    assert phrases
    for phrase in phrases:
        words = set(re.findall(r"\w+", re.sub(r"%\d", "", phrase)))
        assert any(words <= source for source in sources), phrase
