"""Users' text, made fit for files that cannot hold control characters, such as Office's XML."""


def printable(text: str) -> str:
    """Put a space in the place of each character that does not print."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
