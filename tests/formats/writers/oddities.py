"""Models spelt in unusual ways, as changes to one ordinary LP file and one MPS file."""

_LP = """Maximize
 obj: x + 2 y
Subject To
 c: x + 3 y <= 9
 d: x - y >= -2
Bounds
 x <= 4
Generals
 y
End
"""
_MPS = """NAME          shop
ROWS
 N  obj
 L  c
 G  d
COLUMNS
    x         obj       1              c         1
    x         d         1
    y         obj       2              c         3
    y         d         -1
RHS
    rhs       c         9              d         -2
BOUNDS
 UP bnd       x         4
ENDATA
"""
_LP_CHANGES = {
    "Maximize\n": [
        "MAXIMUM\n",
        "max ",
        "Maximise\n",
        "Minimum\n",
        "\\ note\n\nmax\n",
        "Maximize:\n",
    ],
    " obj: x + 2 y": [
        *("", " obj:", " obj: 0", " obj: 5", " obj: x + 2 y + 3", " obj: 3 + x", " obj : x"),
        *(" obj: x + x", " obj:\n x\n +\n 2\n y", " obj: - - x", " obj: x + 2 * y", " 1: x + y"),
        *(" obj: x + [ ] / 2", " obj: x + [ 0 x ^ 2 ] / 2", " obj: + x + - y", " obj: x y"),
    ],
    "Subject To\n": ["st\n", "S.T.\n", "such that\n", "SUBJECT   TO\n", "subject to ", "st:\n"],
    "\nSubject To": [" Subject To", " st", "\nSubject\nTo"],
    "\n d:": [
        " d:",
        "\n",
        " ",
        "\n\n\\ note\n d:",
        "\n d :",
        "\n 2:",
        "\n c:",
        "\n d.1:",
        "\n e1:",
    ],
    "x + 3 y <= 9": [
        *("x+3y<=9", "x + 3 y < 9", "x + 3 y =< 9", "x + 3 y == 9", "x + 3 y < = 9"),
        *(
            "x + 3 y <= + 9",
            "x + 3 y <=\n 9",
            "x + 3 y <= 1e30",
            "x + 3 y <= inf",
            "x + 3. y <= 9.",
        ),
        *("x + .3E+1 y <= 9", "x + 3 y + x <= 9", "x - - 3 y <= 9", "x + + 3 y <= 9", "0 x <= 9"),
        *("x + 3 y <= 9;", "x\t+\t3\ty\t<=\t9", "x + 3 y <= 9 \\ note", "x + 3 y <= - - 9"),
        *("x + 3 e1 <= 9", "x + 3 y.z + a!b + p&q + r{1} + s'1 + t~ + u? + v| <= 9", "<= 9"),
        *("x + 3 y >= -infinity", "x + a/b <= 9", "x + 3 y <= 9 \\* note *\\", "x 3 y <= 9"),
        *("x + 3 * y <= 9", "x + max + subject + free <= 9", "x + /* note */ y <= 9"),
    ],
    " c: x + 3 y <= 9\n d: x - y >= -2\n": [""],
    "Subject To\n c: x + 3 y <= 9\n d: x - y >= -2\n": [""],
    "\nBounds\n": [" Bounds ", "\nBOUND\n", "\nbounds ", "\nBounds\nBounds\n"],
    " x <= 4": [
        *("", " x <= -4", " x <= 4 x >= 1", " x <= 4\n x free", " x free\n x <= 4", " x FREE"),
        *(
            " x >= -inf",
            " -INF <= x <= +INF",
            " x <= 4\n x <= 5",
            " 4 >= x >= 1",
            " x = 2",
            " 2 = x",
        ),
        *(
            " x < 4",
            " x => 1",
            " z <= 4",
            " z free",
            " -1e30 <= x <= 1e30",
            " x >= - 2",
            " x\n free",
        ),
        *(
            " 1 <= x\n 2 <= y",
            " x >= 1\n x free",
            " x <= 4 1 <= y <= 2",
            " -Infinity <= x",
            " 1<=x<=4",
        ),
        *(" x<=4 y<=3", " y <= 2.5", " x >= -1e20", " b: x <= 4"),
    ],
    "\nGenerals\n y": [
        *(
            "\nGeneral\n y x",
            "\ngen y",
            "\nIntegers\n y",
            "\nInteger\n y",
            "\nint\n y",
            " Generals y",
        ),
        *("\nBinary\n y", "\nbin\n x", "\nBinaries\n y\nGenerals\n y", "\nGenerals\n y y"),
        *("\nGenerals\n y\nBinaries\n y", "\nGenerals\n z", "\nGenerals", "\nGenerals\n y\nSOS"),
        *("\nGenerals\n y\nBounds\n y <= 2", "\nBinary\n y\nBounds\n y <= 0", "\nsemi-continuous"),
        *(
            "\nGenerals\n y\nGenerals\n x",
            "\nGenerals y Binaries x",
            "\nBinary\n y\nBounds\n y free",
        ),
        "\nGenerals\n y\nSubject To\n e: y <= 2",
    ],
    "\nEnd\n": [
        "\nEND",
        " End\n",
        "\nend\n\\ note\n",
        "\nEnd\nsome notes\n",
        "\n  End\n\n",
        "\nEnd\n\x1a",
    ],
}
_MPS_CHANGES = {
    "NAME          shop\n": [
        *("", "NAME\n", "NAME two words\n", "* note\n\nNAME shop\n", "NAME\n    shop\n"),
        *(
            "NAME shop\nOBJSENSE\n    MAX\n",
            "NAME shop\nOBJSENSE\nMAX\n",
            "NAME shop\nOBJSENSE MAX\n",
        ),
        *(
            "OBJSENSE\n    MAXIMIZE\nNAME shop\n",
            "NAME shop\nOBJSENSE\n    max\n",
            "NAME a\nOBJSENSE\n",
        ),
        *("NAME shop\nOBJNAME\n    obj\n", "NAME shop\nOBJSENSE\n    MIN\nOBJSENSE\n    MAX\n"),
    ],
    "ROWS": ["rows", "ROWS ", "ROWS\n* note", "ROWS  and more words"],
    " N  obj\n L  c\n G  d": [
        *(" L  c\n G  d\n N  obj", "N obj\nL c\nG d", " N obj\n E c\n G d\n L empty"),
        *(" N  obj\n L  c\n N  d", "  N obj\n  L c\n  G d", " n  obj\n l  c\n g  d"),
        *(" N  obj\n L  c         $ note\n G  d", " N  obj\n L  c\n G  d\n N  spare"),
        " N  obj\n L  c         note\n G  d",
    ],
    "    x         d         1\n": [
        *(
            "\tx\td\t1\n",
            "x d 1\n",
            "    x         d         1D0\n",
            "    x         d         +1.\n",
        ),
        *(
            "    x         d         0\n",
            "    x         other     1\n",
            "    x         d         1e-3\n",
        ),
        *(
            "    x         d         1\n    z         obj       0\n",
            "    x         d         1\n    z\n",
        ),
        *(
            "    x         d         1              $ note\n",
            "    x         d         1\n\n* note\n",
        ),
        *(
            "    x d 1\n    M 'MARKER' 'INTORG'\n",
            "    x d 1\n    RHS c 1\n",
            "    x d 1\n    $z c 1\n",
        ),
        *("    x d 1\n    z c 1 d 1 obj 1\n"),
        "    x d 1\n    M 'MARKER' 'INTORG'\n    z c 1\n    M 'MARKER' 'INTEND'\n",
    ],
    "    y         d         -1\n": [
        "    y d -1\n    z c 1\n    y c 0\n",
        "    y d -1\n    y d -1\n",
    ],
    "RHS\n    rhs       c         9              d         -2\n": [
        *("", "RHS\n", "RHS\n              c         9\n", "RHS\n    rhs c 9\n    rhs obj 5\n"),
        *(
            "RHS\n    rhs c 9\n    other d -2\n",
            "RHS\n    rhs c 9\n    rhs c 8\n",
            "RHS\n    RHS c 1e30\n",
        ),
        *("RHS\n    rhs c 9\n    rhs gone 8\n", "RHS rhs\n    rhs c 9\n", "RHS\n    c c 9\n"),
        *("RHS\n    rhs c 9\nRANGES\n    r c 2 d -3\n", "RANGES\n    r c 2\nRHS\n    rhs c 9\n"),
        *("RHS\n    rhs c 9\nRANGES\n    r obj 2\n", "RHS\n    rhs c 9\nRANGES\n    r c 0\n"),
        *("RHS\n    rhs c 9\nRANGES\n    r gone 2\n", "RHS\n    rhs c 9\nRANGES\n    r c 1e30\n"),
        "RHS\n    rhs c 9\nRANGES\n    r c 2\n    s d 2\n",
    ],
    " UP bnd       x         4\n": [
        *(
            "",
            " UP x 4\n",
            " UP           x         4\n",
            " UP bnd x 4\n UP other y 3\n",
            " UP bnd x -4\n",
        ),
        *(
            " UP bnd x 0\n",
            " MI bnd x\n",
            " MI bnd x 0\n",
            " PL bnd x\n",
            " FR bnd x 0\n",
            " FR x\n",
        ),
        *(
            " BV bnd x\n",
            " BV x\n",
            " BV bnd x 1\n",
            " LI bnd x 2\n",
            " UI bnd x 5\n",
            " FX bnd x -1\n",
        ),
        *(
            " UP bnd z 4\n",
            " BV bnd z\n",
            " FR bnd z\n",
            " LO bnd z 1\n",
            " UP bnd x 4\n UP bnd x 5\n",
        ),
        *(
            " UP bnd x 4\n FR bnd x\n",
            " UP bnd x 4\n MI bnd x\n",
            " UP bnd x Inf\n",
            " up bnd x 4\n",
        ),
        *(
            " LO bnd x -Infinity\n",
            " UP bnd x 4d0\n",
            " UP bnd x -4\n LO bnd x -9\n",
            " UI bnd x -2\n",
        ),
        *(
            " BV bnd x\n UP bnd x 5\n",
            " UP bnd x 4 note\n",
            " UP bnd x\n",
            " FX bnd x 1\n BV bnd x\n",
        ),
        *(" BV bnd x\n FX bnd x 1\n", " BV bnd x\n UP bnd x 0\n", " FR bnd x\n UP bnd x 4\n"),
        *(" PL bnd x\n UP bnd x 4\n", " MI bnd x\n LO bnd x 1\n", " LO bnd x 1\n FX bnd x 2\n"),
        *(" UP bnd x 4\n BV bnd x\n", " LO bnd x 1\n LO bnd x 2\n", " UP bnd x 4\n UP other x 3\n"),
        *(" UP bnd x 4\n FX bnd x 2\n", " LO bnd x 0\n BV bnd x\n", " FR bnd x\n LO bnd x 1\n"),
    ],
    "ENDATA\n": [
        *(
            "ENDATA",
            "ENDATA\nIMPORTANCES\nx 2\n",
            "ENDATA\n* note\n",
            "ENDATA\n\x1a",
            "SOS\nENDATA\n",
        ),
        *(
            "QUADOBJ\nENDATA\n",
            "RANGES\n    r c 2\nENDATA\n",
            "ENDATA shop\n",
            "QUADOBJ\n x x 0\nENDATA\n",
        ),
    ],
}
ODDITIES = [
    (extension, new, text.replace(old, new, 1))
    for extension, text, changes in (("lp", _LP, _LP_CHANGES), ("mps", _MPS, _MPS_CHANGES))
    for old, alternatives in changes.items()
    for new in alternatives
]
