-- Version 1 of the index. Times are nanoseconds since 1970, and paths start from the index's folder.
-- A row is made before its file and removed after it, and has no end while it is open.

CREATE TABLE events (
  n INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  type TEXT NOT NULL, -- motion, crossing, match or alarm
  camera TEXT NOT NULL,
  name TEXT NOT NULL, -- the zone, the line, the label or the alarm
  start INTEGER NOT NULL,
  end INTEGER,
  fields TEXT NOT NULL, -- those of the event that began it, as JSON
  picture TEXT, -- of a visit
  bytes INTEGER NOT NULL -- of the picture, and an estimate for the row
);
CREATE INDEX events_by_type ON events (type, start);
CREATE INDEX events_by_camera ON events (type, camera, start);
CREATE INDEX events_by_name ON events (type, name, start);
CREATE INDEX events_by_both ON events (type, camera, name, start);
CREATE INDEX events_by_end ON events (end);

CREATE TABLE clips (
  n INTEGER PRIMARY KEY AUTOINCREMENT,
  path TEXT NOT NULL,
  start INTEGER NOT NULL,
  end INTEGER,
  bytes INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX clips_by_end ON clips (end);

-- The clips that show each visit.
CREATE TABLE parts (
  event INTEGER NOT NULL REFERENCES events ON DELETE CASCADE,
  clip INTEGER NOT NULL REFERENCES clips ON DELETE CASCADE,
  number INTEGER NOT NULL, -- from 0
  PRIMARY KEY (event, clip)
) WITHOUT ROWID;
CREATE INDEX parts_by_clip ON parts (clip);

-- One row, with the sum of all bytes.
CREATE TABLE usage (bytes INTEGER NOT NULL);
INSERT INTO usage VALUES (0);
CREATE TRIGGER event_added AFTER INSERT ON events BEGIN UPDATE usage SET bytes = bytes + new.bytes; END;
CREATE TRIGGER event_changed AFTER UPDATE OF bytes ON events BEGIN UPDATE usage SET bytes = bytes + new.bytes - old.bytes; END;
CREATE TRIGGER event_removed AFTER DELETE ON events BEGIN UPDATE usage SET bytes = bytes - old.bytes; END;
CREATE TRIGGER clip_changed AFTER UPDATE OF bytes ON clips BEGIN UPDATE usage SET bytes = bytes + new.bytes - old.bytes; END;
CREATE TRIGGER clip_removed AFTER DELETE ON clips BEGIN UPDATE usage SET bytes = bytes - old.bytes; END;

PRAGMA application_id = 0x6d677669; -- "mgvi"
PRAGMA user_version = 1;
