"""What each figure of a report means."""

GLOSSARY = {
    "Failure to acquire": "The share of images that were refused.",
    "Failure to enrol": "Of the hands that were presented often enough to enrol, the share with "
    "too few usable images.",
    "FMR": "False match rate: the share of comparisons with another person's hand that reach the "
    "threshold. These people did not try to deceive: no forgery was tested.",
    "FNMR": "False non-match rate: the share of comparisons with a person's own hand that fall "
    "below the threshold.",
    "FAR, FRR": "False accept and false reject rates: the same for single attempts, where a "
    "refused image is a rejection.",
    "EER": "Equal error rate: the mean of FMR and FNMR at the threshold where they are closest.",
    "Minimum DCF": "The least detection cost at any threshold: FMR and FNMR, each multiplied by "
    "its cost and by the share of claims that can lead to it.",
    "Rank 1, CMC": "How often an enrolled person's own hand scores highest, or is among the best "
    "so many. A tie counts as a miss.",
    "FPIR": "False positive identification rate: the share of searches for a stranger that name "
    "someone. A stranger is a person of whom no image was enrolled, or used for training.",
    "FNIR": "False negative identification rate: the share of searches for an enrolled person "
    "that name nobody, or someone else.",
    "Threshold": "A matcher's is fixed before the test. A paper's method gets one in each round, "
    "from that round's enrolled images alone, aimed at 1% false matches; the median is shown.",
    "Interval": "From 1,000 resamplings of people, since one person's attempts fail together. It "
    "is widened for the share of people, or of pairs, that a test of this size could miss 1 time "
    "in 20. Where no error was counted, that share is shown as a bound in place of zero.",
}
