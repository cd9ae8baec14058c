"""Taking a park's files into a campaign, and saying what that did."""
