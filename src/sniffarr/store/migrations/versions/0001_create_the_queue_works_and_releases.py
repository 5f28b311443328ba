"""Create the queue, works and releases"""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_TEXT_INDEX = {
    "sqlite": (
        "CREATE VIRTUAL TABLE release_fts USING fts5(tokens, content=release_text, content_rowid=release_id,"
        " detail=none, columnsize=0, tokenize=\"ascii tokenchars '_'\")",
        "CREATE TRIGGER release_text_insert AFTER INSERT ON release_text BEGIN"
        " INSERT INTO release_fts (rowid, tokens) VALUES (new.release_id, new.tokens); END",
        "CREATE TRIGGER release_text_delete AFTER DELETE ON release_text BEGIN"
        " INSERT INTO release_fts (release_fts, rowid, tokens) VALUES ('delete', old.release_id, old.tokens); END",
        "CREATE TRIGGER release_text_update AFTER UPDATE ON release_text BEGIN"
        " INSERT INTO release_fts (release_fts, rowid, tokens) VALUES ('delete', old.release_id, old.tokens);"
        " INSERT INTO release_fts (rowid, tokens) VALUES (new.release_id, new.tokens); END",
    ),
    "postgresql": ("CREATE INDEX release_gin ON release_text USING gin (string_to_array(tokens, ' '))",),
}


def upgrade() -> None:
    op.create_table(
        "budget",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("day", sa.Integer(), nullable=False),
        sa.Column("spent", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("name", "day", name=op.f("pk_budget")),
    )
    op.create_table(
        "dead_filter",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
        sa.Column("bits", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("name", "expires_at", name=op.f("pk_dead_filter")),
    )
    op.create_table(
        "meta",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_meta")),
    )
    op.create_table(
        "question",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("until", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_question")),
    )
    op.create_table(
        "rejection",
        sa.Column("infohash", sa.LargeBinary(), nullable=False),
        sa.Column("reason", sa.SmallInteger(), nullable=False),
        sa.Column("rejected_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("infohash", name=op.f("pk_rejection")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_rejection_rejected_at"), "rejection", ["rejected_at"])
    op.create_table(
        "release_change",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("release_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_release_change")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "task",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("infohash", sa.LargeBinary(), nullable=False),
        sa.Column("discovery", sa.SmallInteger(), nullable=False),
        sa.Column("queued_at", sa.BigInteger(), nullable=False),
        sa.Column("timeouts", sa.Integer(), server_default="0", nullable=False),
        sa.Column("due_at", sa.BigInteger(), nullable=True),
        sa.Column("holder", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_task")),
        sa.UniqueConstraint("infohash", name=op.f("uq_task_infohash")),
    )
    op.create_index(op.f("ix_task_discovery_queued_at"), "task", ["discovery", "queued_at"])
    op.create_index(
        "ix_task_due_at",
        "task",
        ["due_at"],
        sqlite_where=sa.text("due_at IS NOT NULL"),
        postgresql_where=sa.text("due_at IS NOT NULL"),
    )
    op.create_index(
        "ix_task_ready",
        "task",
        [sa.literal_column("discovery DESC"), "id"],
        sqlite_where=sa.text("due_at IS NULL"),
        postgresql_where=sa.text("due_at IS NULL"),
    )
    op.create_table(
        "tmdb_search",
        sa.Column("kind", sa.SmallInteger(), nullable=False),
        sa.Column("query", sa.Text(), nullable=False),
        sa.Column("works", sa.Text(), nullable=True),
        sa.Column("asked_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("kind", "query", name=op.f("pk_tmdb_search")),
    )
    op.create_table(
        "work",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("kind", sa.SmallInteger(), nullable=False),
        sa.Column("local", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("wanted", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("merged_into", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=True),
        sa.Column("tmdb_id", sa.BigInteger(), nullable=True),
        sa.Column("imdb_id", sa.Text(), nullable=True),
        sa.Column("tvdb_id", sa.BigInteger(), nullable=True),
        sa.Column("wikidata_id", sa.Text(), nullable=True),
        sa.Column("original_title", sa.Text(), server_default="", nullable=False),
        sa.Column("year", sa.Integer(), nullable=True),
        sa.Column("poster_path", sa.Text(), server_default="", nullable=False),
        sa.Column("library_poster", sa.Text(), server_default="", nullable=False),
        sa.Column("popularity", sa.Float(), server_default="0", nullable=False),
        sa.Column("rating", sa.Float(), server_default="0", nullable=False),
        sa.Column("votes", sa.Integer(), server_default="0", nullable=False),
        sa.Column("runtime", sa.Integer(), server_default="0", nullable=False),
        sa.Column("seasons", sa.Integer(), server_default="0", nullable=False),
        sa.Column("status", sa.Text(), server_default="", nullable=False),
        sa.Column("countries", sa.Text(), server_default="", nullable=False),
        sa.Column("language", sa.Text(), server_default="", nullable=False),
        sa.Column("fetched_at", sa.BigInteger(), nullable=True),
        sa.Column("library_digest", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(["merged_into"], ["work.id"], name=op.f("fk_work_merged_into")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_work")),
        sa.UniqueConstraint("tmdb_id", "kind", name=op.f("uq_work_tmdb_id_kind")),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "ix_work_fetched_at",
        "work",
        ["fetched_at", "id"],
        sqlite_where=sa.text("(tmdb_id IS NOT NULL OR tvdb_id IS NOT NULL)"),
        postgresql_where=sa.text("(tmdb_id IS NOT NULL OR tvdb_id IS NOT NULL)"),
    )
    op.create_index(
        "ix_work_imdb_id",
        "work",
        ["imdb_id"],
        sqlite_where=sa.text("imdb_id IS NOT NULL"),
        postgresql_where=sa.text("imdb_id IS NOT NULL"),
    )
    op.create_index(
        "ix_work_merged_into",
        "work",
        ["merged_into"],
        sqlite_where=sa.text("merged_into IS NOT NULL"),
        postgresql_where=sa.text("merged_into IS NOT NULL"),
    )
    op.create_index(
        "ix_work_tvdb_id",
        "work",
        ["tvdb_id"],
        sqlite_where=sa.text("tvdb_id IS NOT NULL"),
        postgresql_where=sa.text("tvdb_id IS NOT NULL"),
    )
    op.create_table(
        "release",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("infohash", sa.LargeBinary(), nullable=False),
        sa.Column("v2", sa.LargeBinary(), nullable=True),
        sa.Column("alias", sa.LargeBinary(), nullable=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("file_count", sa.Integer(), nullable=False),
        sa.Column("discovery", sa.SmallInteger(), nullable=False),
        sa.Column("first_seen", sa.BigInteger(), nullable=False),
        sa.Column("published_at", sa.BigInteger(), nullable=True),
        sa.Column("kind", sa.SmallInteger(), nullable=False),
        sa.Column("layer", sa.SmallInteger(), nullable=False),
        sa.Column("kind_confidence", sa.Float(), nullable=False),
        sa.Column("source", sa.SmallInteger(), nullable=False),
        sa.Column("source_confidence", sa.Float(), nullable=False),
        sa.Column("examined", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("title_key", sa.Text(), nullable=True),
        sa.Column("work_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=True),
        sa.Column("year", sa.Integer(), nullable=True),
        sa.Column("quality", sa.SmallInteger(), nullable=False),
        sa.Column("anime", sa.Boolean(), nullable=False),
        sa.Column("seasons", sa.Text(), nullable=True),
        sa.Column("episodes", sa.Text(), nullable=True),
        sa.Column("absolutes", sa.Text(), nullable=True),
        sa.Column("air_date", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["work_id"], ["work.id"], name=op.f("fk_release_work_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_release")),
        sa.UniqueConstraint("infohash", name=op.f("uq_release_infohash")),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "ix_release_alias",
        "release",
        ["alias"],
        unique=True,
        sqlite_where=sa.text("alias IS NOT NULL"),
        postgresql_where=sa.text("alias IS NOT NULL"),
    )
    op.create_index(op.f("ix_release_first_seen_id"), "release", ["first_seen", "id"])
    op.create_index(
        "ix_release_published_at",
        "release",
        ["published_at", "id"],
        sqlite_where=sa.text("published_at IS NOT NULL"),
        postgresql_where=sa.text("published_at IS NOT NULL"),
    )
    op.create_index(op.f("ix_release_size_id"), "release", ["size", "id"])
    op.create_index(op.f("ix_release_title_key_kind"), "release", ["title_key", "kind"])
    op.create_index(
        "ix_release_unexamined",
        "release",
        ["id"],
        sqlite_where=sa.text("kind = 0 AND NOT examined"),
        postgresql_where=sa.text("kind = 0 AND NOT examined"),
    )
    op.create_index(
        "ix_release_work_id",
        "release",
        ["work_id"],
        sqlite_where=sa.text("work_id IS NOT NULL"),
        postgresql_where=sa.text("work_id IS NOT NULL"),
    )
    op.create_table(
        "title_key",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("kind", sa.SmallInteger(), nullable=False),
        sa.Column("work_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=True),
        sa.Column("layer", sa.SmallInteger(), server_default="0", nullable=False),
        sa.Column("confidence", sa.Float(), server_default="0", nullable=False),
        sa.Column("checked_at", sa.BigInteger(), nullable=True),
        sa.Column("deferred_until", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("settled", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.ForeignKeyConstraint(["work_id"], ["work.id"], name=op.f("fk_title_key_work_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_title_key")),
        sa.UniqueConstraint("key", "kind", name=op.f("uq_title_key_key_kind")),
        sqlite_autoincrement=True,
    )
    op.create_index(
        op.f("ix_title_key_settled_layer_checked_at_id"),
        "title_key",
        ["settled", "layer", "checked_at", "id"],
    )
    op.create_index(
        "ix_title_key_unsettled",
        "title_key",
        ["id"],
        sqlite_where=sa.text("NOT settled"),
        postgresql_where=sa.text("NOT settled"),
    )
    op.create_index(op.f("ix_title_key_work_id_layer"), "title_key", ["work_id", "layer"])
    op.create_table(
        "work_text",
        sa.Column("work_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("lang", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), server_default="", nullable=False),
        sa.Column("overview", sa.Text(), server_default="", nullable=False),
        sa.Column("genres", sa.Text(), server_default="", nullable=False),
        sa.Column("poster_path", sa.Text(), server_default="", nullable=False),
        sa.ForeignKeyConstraint(
            ["work_id"], ["work.id"], name=op.f("fk_work_text_work_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("work_id", "lang", name=op.f("pk_work_text")),
    )
    op.create_table(
        "work_title",
        sa.Column("work_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("folded", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), server_default="", nullable=False),
        sa.Column("in_library", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.ForeignKeyConstraint(
            ["work_id"], ["work.id"], name=op.f("fk_work_title_work_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("work_id", "folded", name=op.f("pk_work_title")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_work_title_folded"), "work_title", ["folded"])
    op.create_table(
        "work_word",
        sa.Column("work_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("word", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["work_id"], ["work.id"], name=op.f("fk_work_word_work_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("work_id", "word", name=op.f("pk_work_word")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_work_word_word_work_id"), "work_word", ["word", "work_id"])
    op.create_table(
        "activity",
        sa.Column(
            "release_id",
            sa.BigInteger().with_variant(sa.Integer(), "sqlite"),
            autoincrement=False,
            nullable=False,
        ),
        sa.Column("peers", sa.Integer(), server_default="0", nullable=False),
        sa.Column("novelty", sa.BigInteger(), nullable=False),
        sa.Column("last_seen", sa.BigInteger(), nullable=False),
        sa.Column("counted_at", sa.BigInteger(), nullable=True),
        sa.Column("searched_at", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(
            ["release_id"], ["release.id"], name=op.f("fk_activity_release_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("release_id", name=op.f("pk_activity")),
    )
    op.create_index(op.f("ix_activity_last_seen_release_id"), "activity", ["last_seen", "release_id"])
    op.create_index(op.f("ix_activity_peers_novelty"), "activity", ["peers", "novelty"])
    op.create_index(
        "ix_activity_searched_at",
        "activity",
        ["searched_at"],
        sqlite_where=sa.text("searched_at IS NOT NULL"),
        postgresql_where=sa.text("searched_at IS NOT NULL"),
    )
    op.create_table(
        "audio",
        sa.Column(
            "release_id",
            sa.BigInteger().with_variant(sa.Integer(), "sqlite"),
            autoincrement=False,
            nullable=False,
        ),
        sa.Column("language", sa.Text(), nullable=False),
        sa.Column("probability", sa.Float(), nullable=True),
        sa.Column("probed", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("marker", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("script_hint", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("mark", sa.Text(), server_default="", nullable=False),
        sa.Column("studios", sa.Text(), server_default="", nullable=False),
        sa.ForeignKeyConstraint(
            ["release_id"], ["release.id"], name=op.f("fk_audio_release_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("release_id", "language", name=op.f("pk_audio")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "release_files",
        sa.Column(
            "release_id",
            sa.BigInteger().with_variant(sa.Integer(), "sqlite"),
            autoincrement=False,
            nullable=False,
        ),
        sa.Column("files", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["release_id"], ["release.id"], name=op.f("fk_release_files_release_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("release_id", name=op.f("pk_release_files")),
    )
    op.create_table(
        "release_text",
        sa.Column(
            "release_id",
            sa.BigInteger().with_variant(sa.Integer(), "sqlite"),
            autoincrement=False,
            nullable=False,
        ),
        sa.Column("tokens", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["release_id"], ["release.id"], name=op.f("fk_release_text_release_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("release_id", name=op.f("pk_release_text")),
    )
    op.create_table(
        "track",
        sa.Column(
            "release_id",
            sa.BigInteger().with_variant(sa.Integer(), "sqlite"),
            autoincrement=False,
            nullable=False,
        ),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("kind", sa.SmallInteger(), nullable=False),
        sa.Column("language", sa.Text(), nullable=False),
        sa.Column("language_bcp47", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("codec", sa.Text(), nullable=False),
        sa.Column("channels", sa.Integer(), nullable=False),
        sa.Column("width", sa.Integer(), nullable=False),
        sa.Column("height", sa.Integer(), nullable=False),
        sa.Column("hdr", sa.Text(), nullable=False),
        sa.Column("default", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["release_id"], ["release.id"], name=op.f("fk_track_release_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("release_id", "position", name=op.f("pk_track")),
        sqlite_with_rowid=False,
    )
    for statement in _TEXT_INDEX[op.get_bind().dialect.name]:
        op.execute(statement)
