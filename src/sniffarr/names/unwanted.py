"""Words and two-word phrases that give away what the first filter rejects."""

from typing import NamedTuple

from sniffarr.names.text import plain_words
from sniffarr.values import Rejection


class Sign(NamedTuple):
    reason: Rejection
    certain: bool
    """No film or series is named so. Any other sign yields to a name that reads as one."""


_CERTAIN = {
    Rejection.ADULT: """
        brazzers, bangbros, naughtyamerica, naughty america, realitykings, pornhub, xvideos, xhamster,
        legalporno, analvids, blackedraw, tushyraw, teamskeet, evilangel, digitalplayground, mofos, nubiles,
        nubilefilms, manyvids, chaturbate, metart, sexart, wowgirls, faketaxi, julesjordan, pornolab,
        caribbeancom, heyzo, 1pondo, fc2ppv, fc2 ppv, jav uncensored, jav censored
    """,
    Rejection.SOFTWARE: "fitgirl, dodi repack, elamigos, keygen, kpojiuk, m0nkrus, xatab",
    Rejection.BOOK: "audiobook, audiobooks, аудиокнига, аудиокниги, hörbuch, audiolibro",
    Rejection.COURSE: """
        udemy, coursera, pluralsight, skillshare, domestika, udacity, lynda com, linkedin learning,
        cbt nuggets, frontend masters, frontendmasters, freecoursesite, freecourseweb, tutsnode,
        skillbox, geekbrains, видеокурс, видеоуроки
    """,
}

_LIKELY = {
    Rejection.ADULT: """
        xxx, porn, porno, порно, hentai, хентай, onlyfans, anal, blowjob, creampie, cumshot, gangbang,
        bukkake, milf, handjob, deepthroat, camgirl, siterip xxx
    """,
    Rejection.SOFTWARE: """
        crack, cracked, activator, preactivated, pre activated, x64, x86, win64, win32, macos, dlc, dlcs,
        skidrow, steamrip, gog, nsw, ps3, ps4, ps5, xbox360, pc repack, apk, vst, vsti
    """,
    Rejection.BOOK: "ebook, ebooks, epub, mobi, pdf, fb2, djvu, cbr, cbz",
    Rejection.COURSE: """
        tutorial, tutorials, masterclass, bootcamp, video course, complete course, full course,
        online course, training course, course for, for beginners, онлайн курс, вебинар
    """,
}

SIGNS = {
    " ".join(plain_words(phrase)): Sign(reason, certain)
    for certain, tables in ((False, _LIKELY), (True, _CERTAIN))
    for reason, phrases in tables.items()
    for phrase in phrases.split(",")
}
