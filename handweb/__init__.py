"""The site: settings, workers, command line, and the apps that hold its rules."""
