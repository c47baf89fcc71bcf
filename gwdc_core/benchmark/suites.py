"""Named lists of archive sets, for `gwdc bench`."""

SUITES = {
    # Equal lengths, no gaps, published scores. The defaults were chosen on these.
    "development": """
        ACSF1 ArrowHead BME Beef CBF Chinatown Coffee Computers CricketX Crop
        DiatomSizeReduction ECG5000 FaceFour FacesUCR GunPoint GunPointMaleVersusFemale
        GunPointOldVersusYoung Ham Haptics ItalyPowerDemand LargeKitchenAppliances Lightning2
        Lightning7 Meat MedicalImages MoteStrain OSULeaf PigArtPressure PigCVP PowerCons
        ShapeletSim SmallKitchenAppliances SmoothSubspace SonyAIBORobotSurface1
        SonyAIBORobotSurface2 Strawberry SyntheticControl Trace TwoLeadECG UMD
    """,
    # The GW-DC paper's sets
    "paper": "BME CBF SmoothSubspace SonyAIBORobotSurface2 SyntheticControl UMD",
    # Multivariate sets with a published k-Shape score
    "multivariate": "AtrialFibrillation BasicMotions ERing JapaneseVowels Libras RacketSports",
}


def expand(names: list[str]) -> list[str]:
    """The sources, with each suite replaced by its sets, and each once."""
    parts = (SUITES[name].split() if name in SUITES else [name] for name in names)
    return list(dict.fromkeys(source for part in parts for source in part))
