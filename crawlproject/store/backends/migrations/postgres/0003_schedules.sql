ALTER TABLE jobs ADD COLUMN schedule TEXT COLLATE "C", ADD COLUMN verdict TEXT COLLATE "C",
                 ADD COLUMN is_logged BOOLEAN NOT NULL DEFAULT FALSE;

UPDATE jobs SET schedule = substring(annotations FROM '^\{"schedule":"(\w+)"\}$')
FROM job_inputs WHERE job = number AND annotations LIKE '{"schedule":%' AND dialect IS NULL;

-- PostgreSQL's JSON cannot hold NUL.
UPDATE jobs SET is_logged = TRUE, verdict = CASE WHEN status = 'completed' AND (
       counts -> 'failed' > counts -> 'gone'
    OR counts -> 'partial' > '0'
    OR counts -> 'held_removals' > '0'
    OR (counts ->> 'extraction_failures')::BIGINT > 0.05 * (counts ->> 'returned')::BIGINT
    OR counts -> 'broken_fields' <> '{}'
    OR counts ->> 'sitemaps' LIKE '%"error": "%'
    OR outputs LIKE '%"kept":["%'
    OR stop_reason = 'max_pages' AND given -> 'max_pages' IS NULL
) THEN 'incomplete' ELSE status END
FROM (SELECT job, replace(progress, '\u0000', '\u0020')::JSONB AS counts,
             replace(parameters, '\u0000', '\u0020')::JSONB AS given
      FROM jobs JOIN job_inputs ON job = number WHERE schedule IS NOT NULL OFFSET 0) AS runs
WHERE runs.job = number AND status NOT IN ('queued', 'running');

CREATE INDEX jobs_by_schedule ON jobs (schedule, number) WHERE schedule IS NOT NULL;
CREATE INDEX jobs_by_verdict ON jobs (schedule, verdict, number) WHERE schedule IS NOT NULL;
CREATE INDEX jobs_to_log ON jobs (number) WHERE schedule IS NOT NULL AND NOT is_logged;
