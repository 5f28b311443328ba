"""The policy's form, in sections. An instance gets the fields that its app has a use for."""

from collections.abc import Callable, Mapping

from sniffarr.ui.backlog.fields import Field, Number, Pick, Several, Switch
from sniffarr.values import GIB, MINUTE

Translate = Callable[..., str]


def sections(
    _: Translate, app: str, tags: Mapping[int, str], profiles: Mapping[int, str]
) -> dict[str, list[Field]]:
    index = {"index": _index(_)} if app in ("radarr", "sonarr") else {}
    return {
        "pace": _pace(_),
        **index,
        "selection": _selection(_, app),
        "filters": _filters(_, app) + _lists(_, tags, profiles),
        "afterglow": _afterglow(_),
        "advanced": _advanced(_),
    }


def _pace(_: Translate) -> list[Field]:
    never = _("0 turns these snatches off.")
    return [
        Number("missing_per_cycle", _("Missing items per cycle"), never, low=0, high=100),
        Number("upgrade_per_cycle", _("Upgrades per cycle"), never, low=0, high=100),
        Number(
            "cycle_interval_s",
            _("Refractory period"),
            _("Between two snatches of a kind, give or take a fifth."),
            unit=_("minutes"),
            scale=MINUTE,
            low=1,
            high=10_080,
        ),
        Number(
            "hourly_cap",
            _("Stamina"),
            _("The most searches in any 60 minutes."),
            unit=_("searches an hour"),
            low=1,
            high=500,
        ),
        Switch("dry_run", _("Dry run"), _("Planned snatches only preview. A quickie is still live.")),
    ]


def _index(_: Translate) -> list[Field]:
    return [
        Pick(
            "index_mode",
            _("What to do with finds"),
            options={"off": _("Ignore"), "prefer": _("Prefer"), "push": _("Push")},
            notes={
                "off": _("Search blind, as if there were no index."),
                "prefer": _("Search first for the items that the index can fill."),
                "push": _("Hand the best find straight to the app. It costs no stamina."),
            },
        ),
        Number(
            "push_min_peers", _("Peers that a push needs"), _("Counted within 24 hours."), low=1, high=10_000
        ),
        Number("push_hourly_cap", _("Push at most"), unit=_("releases an hour"), low=1, high=500),
        Number(
            "push_min_free_bytes",
            _("Keep free"),
            _("Nothing is pushed while the app has less space."),
            unit=_("GiB"),
            scale=GIB,
            low=0,
            high=1_000_000,
        ),
    ]


def _selection(_: Translate, app: str) -> list[Field]:
    order = Pick(
        "selection",
        _("Order"),
        options={"random": _("Random"), "sequential": _("Sequential"), "recent": _("Recent")},
        notes={
            "random": _("A random page, then random items."),
            "sequential": _("Walks the whole backlog, oldest first."),
            "recent": _("Newest first, and one pick in five from the rest."),
        },
    )
    missing = _("A missing search covers")
    episodes = {"episodes": _("One episode"), "season_packs": _("A season")}
    dates = {
        "physical": _("The physical release"),
        "digital": _("The digital release"),
        "cinema": _("The cinema release"),
    }
    modes = {
        "radarr": [Pick("radarr_release_type", _("A movie is out after"), options=dates)],
        "sonarr": [
            Pick("sonarr_missing_mode", missing, options=episodes | {"shows": _("A whole series")}),
            Pick("sonarr_upgrade_mode", _("An upgrade search covers"), options=episodes),
        ],
        "lidarr": [
            Pick("lidarr_missing_mode", missing, options={"artist": _("An artist"), "album": _("One album")})
        ],
        "readarr": [
            Pick("readarr_missing_mode", missing, options={"author": _("An author"), "book": _("One book")})
        ],
    }
    return [order, *modes[app]]


def _filters(_: Translate, app: str) -> list[Field]:
    unavailable = [Switch("skip_unavailable_movies", _("Skip movies that Radarr does not call available"))]
    return [
        Switch("monitored_only", _("Skip unmonitored items")),
        Switch("skip_future_releases", _("Skip items that are not out yet")),
        *(unavailable if app == "radarr" else ()),
        Number("release_delay_h", _("Wait after a release"), unit=_("hours"), low=0, high=8760),
        Number("recent_grab_window_h", _("Wait after a grab"), unit=_("hours"), low=0, high=720),
    ]


def _lists(_: Translate, tags: Mapping[int, str], profiles: Mapping[int, str]) -> list[Field]:
    most = _("Choose 100 at most.")
    return [
        Several("include_tags", _("Only these tags"), expects=most, options=tags),
        Several("exclude_tags", _("Never these tags"), expects=most, options=tags),
        Several("include_quality_profiles", _("Only these quality profiles"), expects=most, options=profiles),
        Several(
            "exclude_quality_profiles", _("Never these quality profiles"), expects=most, options=profiles
        ),
    ]


def _afterglow(_: Translate) -> list[Field]:
    return [
        Number("processed_ttl_h", _("First afterglow"), unit=_("hours"), low=1, high=8760),
        Number("afterglow_max_h", _("Longest afterglow"), unit=_("hours"), low=1, high=8760),
    ]


def _advanced(_: Translate) -> list[Field]:
    return [
        Number(
            "max_queue_size",
            _("Longest queue"),
            _("Snatches wait while the app's queue is longer. Empty is no limit."),
            low=0,
            high=100_000,
            off=-1,
            optional=True,
        ),
        Number(
            "page_size", _("Page size"), _("How many wanted items are read at a time."), low=10, high=1000
        ),
        Switch("await_command", _("Wait for the last search"), _("Its outcome then shows in the history.")),
    ]
