-- What is pressed: one row however many images of it there are.
CREATE TABLE disc (
    id       INTEGER PRIMARY KEY,
    identity TEXT NOT NULL UNIQUE, -- SHA-1 of its files' sorted hash list
    name     TEXT NOT NULL UNIQUE,
    format   TEXT NOT NULL,        -- innermost format id, or 'folder'
    bytes    INTEGER NOT NULL,     -- user area
    date     TEXT,                 -- when it was probably mastered
    published_as TEXT              -- the published disc that it appears to be
) STRICT;

-- One file or folder on the host, or one image inside an archive there.
CREATE TABLE image (
    id      INTEGER PRIMARY KEY,
    path    TEXT NOT NULL,         -- absolute
    member  TEXT NOT NULL,         -- its path inside an archive, or ''
    disc    INTEGER REFERENCES disc, -- NULL if no file could be read from it
    layers  TEXT NOT NULL,         -- such as 'chd cd opera'
    damaged INTEGER NOT NULL,
    reader  TEXT NOT NULL,         -- what read it, and with which options
    facts   TEXT NOT NULL,         -- JSON
    UNIQUE (path, member)
) STRICT;
CREATE INDEX image_by_disc ON image (disc);

-- The host files that an image was read from, to tell whether it has changed.
CREATE TABLE source (
    image    INTEGER NOT NULL REFERENCES image ON DELETE CASCADE,
    path     TEXT NOT NULL,
    size     INTEGER NOT NULL,
    modified INTEGER NOT NULL,     -- nanoseconds since 1970
    PRIMARY KEY (image, path)
) STRICT, WITHOUT ROWID;

CREATE TABLE claim (
    id        TEXT PRIMARY KEY,
    statement TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- A check that an image gave no occasion for has no row.
CREATE TABLE tally (
    image  INTEGER NOT NULL REFERENCES image ON DELETE CASCADE,
    claim  TEXT NOT NULL REFERENCES claim,
    passed INTEGER NOT NULL,
    total  INTEGER NOT NULL,
    PRIMARY KEY (image, claim)
) STRICT, WITHOUT ROWID;

CREATE TABLE finding (
    image    INTEGER NOT NULL REFERENCES image ON DELETE CASCADE,
    severity TEXT NOT NULL,
    id       TEXT NOT NULL,
    path     TEXT NOT NULL,
    offset   INTEGER,
    message  TEXT NOT NULL
) STRICT;
CREATE INDEX finding_by_image ON finding (image);

CREATE TABLE content (
    disc   INTEGER NOT NULL REFERENCES disc ON DELETE CASCADE,
    level  TEXT NOT NULL,          -- 'file', 'member' or 'payload'
    sha1   TEXT NOT NULL,
    size   INTEGER NOT NULL,
    path   TEXT NOT NULL,          -- a payload's is 'FILE#NAME'
    copy   INTEGER NOT NULL,       -- 0, or which further copy of a file
    format TEXT
) STRICT;
CREATE INDEX content_by_hash ON content (level, sha1, disc);
CREATE INDEX content_by_disc ON content (disc);

-- A disc's row of its platform's baseline table.
CREATE TABLE baseline (
    disc     INTEGER NOT NULL REFERENCES disc ON DELETE CASCADE,
    position INTEGER NOT NULL,
    name     TEXT NOT NULL,
    value    TEXT NOT NULL,
    PRIMARY KEY (disc, position)
) STRICT, WITHOUT ROWID;
