"""The run folder, journal, judgment cache and budget. Every model call passes through here."""
