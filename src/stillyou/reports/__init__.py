"""Self-contained HTML pages and plots of what the library found."""
