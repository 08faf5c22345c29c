"""The one place where the bytes of a user's file become text."""

from crashflow.runtime.errors import InputError

USUAL_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def decoded(data: bytes, name: str, encoding: str | None = None) -> str:
    """Return the text, in the stated encoding or else the first usual one that it is valid in."""
    if not encoding and data.isascii():
        return data.decode()
    from charset_normalizer import from_bytes

    # The library's scores are made for prose and prefer mojibake to a table's odd symbols. With
    # a sample of one byte, and no score too poor, validity alone decides.
    text = from_bytes(
        data,
        cp_isolation=[encoding] if encoding else USUAL_ENCODINGS,
        steps=1,
        chunk_size=1,
        threshold=9,
        preemptive_behaviour=False,
    ).best()
    if text is None:
        raise InputError(
            f"{name} is not text in {encoding or 'UTF-8 or Windows-1252'}. "
            "Save it as UTF-8 or, for crash records, name its `encoding` in the layout."
        )
    return str(text)


def in_utf8(data: bytes, name: str, encoding: str | None = None) -> tuple[bytes, bool]:
    """Return the text in UTF-8, and whether it had one byte for each letter."""
    if not encoding and data.isascii():
        return data, True
    size, text = len(data), decoded(data, name, encoding)
    del data
    return text.encode(), len(text) == size
