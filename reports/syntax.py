"""The lexical classes of MLIR text, for highlighting. Pygments has no lexer for it."""

import re

TOKEN = re.compile(
    r"(?P<comment>//.*)"
    r'|(?P<op>"\w+\.[\w.]+"(?=\()|\b[a-z_]\w*\.[a-z_][\w.]*|\b(?:module|return|call)\b)'
    r'|(?P<string>"(?:[^"\\\n]|\\.)*")'
    r"|(?P<value>%[\w$.#-]+)"
    r"|(?P<symbol>[@^][\w$.-]+)"
    r"|(?P<type>\b(?:[su]?i\d+|[bt]?f\d+\w*|index)\b|\b(?:tensor|memref|vector)<[^<>\n]*>|![\w.]+)"
    r"|(?P<attribute>#[\w.]+)"
    r"|(?P<number>-?\b(?:0x[0-9A-Fa-f]+|\d+(?:\.\d*(?:[eE][+-]?\d+)?)?|true|false)\b)"
)
