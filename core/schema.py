"""The library's format. Version n is what the first n migrations make. A released migration is never edited."""

MIGRATIONS: tuple[str, ...] = (
    """
    CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

    -- What one reader made of one file's bytes. Documents with equal bytes share it.
    CREATE TABLE readings (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        sha256 TEXT NOT NULL,
        reader TEXT NOT NULL,
        title TEXT NOT NULL,
        page_count INTEGER NOT NULL,
        unread_pages TEXT NOT NULL,
        warnings TEXT NOT NULL,
        UNIQUE (sha256, reader)
    );
    -- The text, in parts of equal length, so that any span is one look-up.
    CREATE TABLE texts (
        reading INTEGER NOT NULL REFERENCES readings ON DELETE CASCADE,
        part INTEGER NOT NULL,
        text TEXT NOT NULL,
        PRIMARY KEY (reading, part)
    );
    CREATE TABLE blocks (
        reading INTEGER NOT NULL REFERENCES readings ON DELETE CASCADE,
        start INTEGER NOT NULL,
        end INTEGER NOT NULL,
        kind TEXT NOT NULL,
        level INTEGER NOT NULL,
        locator TEXT,
        context TEXT NOT NULL,
        PRIMARY KEY (reading, end)
    ) WITHOUT ROWID;
    CREATE TABLE pages (
        reading INTEGER NOT NULL REFERENCES readings ON DELETE CASCADE,
        start INTEGER NOT NULL,
        end INTEGER NOT NULL,
        page INTEGER NOT NULL,
        label TEXT NOT NULL,
        ocr INTEGER NOT NULL,
        boxes TEXT NOT NULL
    );
    CREATE INDEX pages_by_end ON pages (reading, end);

    -- A reading has passages only while it is some document's current version. Ids are never used twice.
    CREATE TABLE passages (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        reading INTEGER NOT NULL REFERENCES readings ON DELETE CASCADE,
        start INTEGER NOT NULL,
        end INTEGER NOT NULL,
        context TEXT NOT NULL
    );
    CREATE INDEX passages_by_reading ON passages (reading);
    -- float16. Made in the order of the passages' ids.
    CREATE TABLE vectors (passage INTEGER PRIMARY KEY REFERENCES passages ON DELETE CASCADE, vector BLOB NOT NULL);
    -- What the indexes replay. The token tells this history from that of a copy of the library.
    CREATE TABLE changes (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        token TEXT NOT NULL DEFAULT (hex(randomblob(8))),
        kind TEXT NOT NULL CHECK (kind IN ('added', 'dropped', 'named')),
        reading INTEGER,
        first INTEGER,
        last INTEGER
    );

    -- A row outlives its file, so that a name always means one document.
    CREATE TABLE documents (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL UNIQUE,
        source TEXT NOT NULL UNIQUE,
        state TEXT NOT NULL CHECK (state IN ('present', 'deleted', 'removed')),
        version INTEGER REFERENCES versions,
        stamp TEXT,
        mount TEXT,
        error TEXT
    );
    CREATE INDEX documents_by_version ON documents (version);
    CREATE TABLE versions (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        document INTEGER NOT NULL REFERENCES documents,
        sha256 TEXT NOT NULL,
        reading INTEGER REFERENCES readings ON DELETE SET NULL,
        created TEXT NOT NULL
    );
    CREATE INDEX versions_by_document ON versions (document);
    CREATE INDEX versions_by_reading ON versions (reading);

    CREATE TABLE answers (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        batch_key TEXT,
        record TEXT NOT NULL
    );
    CREATE INDEX answers_by_batch_key ON answers (batch_key);
    CREATE TABLE cited (
        version INTEGER NOT NULL REFERENCES versions,
        answer TEXT NOT NULL REFERENCES answers (id),
        PRIMARY KEY (version, answer)
    ) WITHOUT ROWID;
    -- `claim` counts from 1, through an answer's claims and then its withheld claims.
    CREATE TABLE reviews (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        answer TEXT NOT NULL REFERENCES answers (id),
        claim INTEGER NOT NULL,
        decision TEXT NOT NULL CHECK (decision IN ('accept', 'reject', 'override')),
        verdict TEXT,
        reviewer TEXT NOT NULL,
        note TEXT NOT NULL,
        created TEXT NOT NULL
    );
    CREATE INDEX reviews_by_answer ON reviews (answer);
    """,
)
