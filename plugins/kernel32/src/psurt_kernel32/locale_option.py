"""The `locale` option, apart from the text package so that declaring it imports nothing."""

from psurt.sdk import Option


def _locale(text: str) -> str:
    from psurt_kernel32.text.locales import all_locales, find_locale

    found = find_locale(text.replace("_", "-"))
    if found is None or not found.name:
        raise ValueError("give one of " + ", ".join(each.name for each in all_locales()))
    return found.name


LOCALE = Option[str | None](
    "locale", None, "The program's language and formats, such as ja-JP (default: by the code page).", _locale, "NAME"
)
