"""Speed, accuracy and calibration, measured beside peers. Run each as `python -m benchmarks.NAME`."""
