"""Running a site: its processes, backups and health."""
