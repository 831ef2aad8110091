"""Error bars, certificates and outliers: functions of a sample and of an estimate."""
