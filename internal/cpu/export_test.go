package cpu

const RaceEnabled = raceEnabled
