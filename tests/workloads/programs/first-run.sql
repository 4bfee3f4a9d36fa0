-- The server's working directory is data/.
CREATE TABLE customers (name text);
SELECT pg_sleep(:lead);
DO $$
BEGIN
  EXECUTE format('COPY customers TO %L', current_setting('data_directory') || '/../ready');
  WHILE pg_stat_file('../stopping', true) IS NULL LOOP
    PERFORM pg_sleep(0.05);
  END LOOP;
  PERFORM pg_sleep(7);
END $$;
CREATE TABLE orders (item text);
