"""What each scorer sees, and the files of models and calibrations."""
