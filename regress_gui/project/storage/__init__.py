"""The project file, and unsaved work kept against a crash."""
