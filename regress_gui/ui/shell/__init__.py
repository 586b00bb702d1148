"""The main window, its menus, and its dealings with files."""
