-- Times are seconds into a recording, boxes are pixels of its picture as displayed.

CREATE TABLE cameras (
    name TEXT PRIMARY KEY,
    settings TEXT NOT NULL              -- JSON: clock, overrides, masks, zones, lines, dismissed spots
);

CREATE TABLE recordings (
    id INTEGER PRIMARY KEY,
    path BLOB NOT NULL UNIQUE,          -- absolute, in the file system's own bytes
    camera TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    modified_ns INTEGER NOT NULL,
    fingerprint TEXT NOT NULL,
    stated TEXT,                        -- ISO 8601 start, from the name or metadata
    clock TEXT NOT NULL,
    duration REAL NOT NULL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    problem TEXT,
    warnings TEXT NOT NULL DEFAULT '[]',
    recipe TEXT NOT NULL DEFAULT '{}',  -- JSON: the model and settings it was scanned with
    scanned REAL NOT NULL DEFAULT 0
);

CREATE TABLE spans (
    recording INTEGER NOT NULL REFERENCES recordings,
    kind TEXT NOT NULL,                 -- motion, gap, damage or blind
    start REAL NOT NULL,
    stop REAL NOT NULL
);
CREATE INDEX spans_by_recording ON spans (recording);

CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    recording INTEGER NOT NULL REFERENCES recordings,
    continues INTEGER,                  -- the event that this is the rest of, in an earlier recording
    still INTEGER NOT NULL,             -- 1 for a thing that never moved
    earlier INTEGER NOT NULL DEFAULT 0, -- marked in an earlier scan: 1 not found again yet, 2 its file was replaced
    label TEXT NOT NULL,
    start REAL NOT NULL,
    stop REAL NOT NULL,
    score REAL NOT NULL,
    height REAL NOT NULL,               -- its usual height
    picture_height INTEGER NOT NULL,
    route BLOB NOT NULL,                -- float32 x, y of where it went, as shares of the picture
    verdict TEXT,                       -- confirmed or dismissed
    note TEXT NOT NULL DEFAULT ''
);
CREATE INDEX events_by_time ON events (recording, stop);
CREATE INDEX events_continued ON events (continues) WHERE continues IS NOT NULL;
CREATE INDEX events_marked ON events (verdict) WHERE verdict IS NOT NULL;
CREATE INDEX events_earlier ON events (recording) WHERE earlier = 1;

-- Apart from the events, so that listing them reads little.
CREATE TABLE trails (
    event INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE,
    facts TEXT NOT NULL,                -- JSON: best frame, votes for each label, whether it stayed
    path BLOB NOT NULL,                 -- float64 rows of time, x1, y1, x2, y2
    crop BLOB NOT NULL                  -- JPEG
);

-- Counts the changes to events other than marks, so that a reader knows when to load them again.
CREATE TABLE revision (number INTEGER NOT NULL);
INSERT INTO revision VALUES (0);
