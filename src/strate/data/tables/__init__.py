"""From table files and data frames to columns, and from columns to numbers and codes."""
