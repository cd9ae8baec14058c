"""Speed beside the fastest peers, as ratios in one run. All inputs are synthetic."""
