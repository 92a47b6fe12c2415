"""List numbers as documents show them."""

_ROMAN = {1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl", 10: "x", 9: "ix", 5: "v"}
_CHINESE = "〇一二三四五六七八九"
_WORDS = {
    "cardinalText": "One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve",
    "ordinalText": "First Second Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth Eleventh Twelfth",
}


def numeral(number: int, style: str) -> str:
    """`style` is one of Word's names, such as "lowerLetter". An unknown style gives digits."""
    if style == "none":
        return ""
    if not 0 < number < 4000:
        return str(number)
    if style.endswith("Letter"):
        letters = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
        return letters.upper() if style.startswith("upper") else letters
    if style.endswith("Roman"):
        letters = ""
        for value, sign in (*_ROMAN.items(), (4, "iv"), (1, "i")):
            times, number = divmod(number, value)
            letters += sign * times
        return letters.upper() if style.startswith("upper") else letters
    if style == "ordinal":
        return f"{number}{'th' if 10 < number % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
    if style in _WORDS and number <= 12:
        return _WORDS[style].split()[number - 1]
    if "Counting" in style and number < 100:
        tens, ones = divmod(number, 10)
        return _CHINESE[tens] * (tens > 1) + "十" * (tens > 0) + _CHINESE[ones] * (ones > 0)
    return f"{number:02}" if style == "decimalZero" else str(number)
