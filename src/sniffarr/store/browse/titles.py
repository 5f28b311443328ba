"""Finding works by the words of their releases."""

from collections.abc import Sequence

import sqlalchemy as sa

from sniffarr.store.criteria import Criteria, token_groups
from sniffarr.store.dialects import dialect
from sniffarr.store.search import find
from sniffarr.store.tables.releases import release
from sniffarr.values import Kind

_SAMPLE = 1000
_BEST_SHARED = 200


def works_released_as(db: sa.Connection, words: Sequence[str], kinds: Sequence[Kind]) -> set[int]:
    """Works with a release whose name or paths have every word.

    For common words: those of a sample of such releases, and of the ones with the most peers.
    """
    criteria = Criteria(words=tuple(words), kinds=tuple(kinds), limit=_BEST_SHARED)
    sample = dialect(db).having_tokens(token_groups(criteria)).limit(_SAMPLE).subquery()
    by_work = sa.select(release.c.work_id, sa.func.count()).group_by(release.c.work_id)
    found = dict(db.execute(by_work.outerjoin_from(sample, release, release.c.id == sample.c.id)).all())
    if sum(found.values()) == _SAMPLE:
        found.update(db.execute(by_work.where(release.c.id.in_(find(db, criteria, count=False).ids))).all())
    return set(filter(None, found))
