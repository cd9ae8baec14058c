"""Pages: views over a campaign. The report and the app share these templates and charts."""
