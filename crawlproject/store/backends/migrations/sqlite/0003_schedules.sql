-- The id of the schedule that a job is a run of, how the job ended, and whether a server has logged that.
ALTER TABLE jobs ADD COLUMN schedule TEXT;
ALTER TABLE jobs ADD COLUMN verdict TEXT;
ALTER TABLE jobs ADD COLUMN is_logged BOOLEAN NOT NULL DEFAULT FALSE;

UPDATE jobs SET schedule = (SELECT json_extract(annotations, '$.schedule') FROM job_inputs WHERE job = number)
WHERE queue = 'server' AND dialect IS NULL;

-- As `Job.verdict` has it.
UPDATE jobs SET is_logged = TRUE, verdict = CASE WHEN status = 'completed' AND (
       json_extract(progress, '$.failed') > json_extract(progress, '$.gone')
    OR json_extract(progress, '$.partial') > 0
    OR json_extract(progress, '$.held_removals') > 0
    OR json_extract(progress, '$.extraction_failures') > 0.05 * json_extract(progress, '$.returned')
    OR json_extract(progress, '$.broken_fields') <> '{}'
    OR json_extract(progress, '$.sitemaps') LIKE '%"error":"%'
    OR json_extract(outputs, '$.kept') <> '[]'
    OR stop_reason = 'max_pages'
       AND (SELECT json_extract(parameters, '$.max_pages') FROM job_inputs WHERE job = number) IS NULL
) THEN 'incomplete' ELSE status END
WHERE schedule IS NOT NULL AND status NOT IN ('queued', 'running');

CREATE INDEX jobs_by_schedule ON jobs (schedule, number) WHERE schedule IS NOT NULL;
CREATE INDEX jobs_by_verdict ON jobs (schedule, verdict, number) WHERE schedule IS NOT NULL;
CREATE INDEX jobs_to_log ON jobs (number) WHERE schedule IS NOT NULL AND NOT is_logged;
