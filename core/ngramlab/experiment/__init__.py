"""From a spec to a folder of results: `plan` checks, `running` counts, selects and correlates."""
