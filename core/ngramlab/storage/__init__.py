"""What every stage stands on: checksummed files, sorted runs, resumable tasks, the cache."""
