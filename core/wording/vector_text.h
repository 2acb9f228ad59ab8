#pragma once

#include "analysis/findings.h"

#include <string>

namespace neartie {

/// With as many digits as it takes to show how far from 1 it is: "0.94", "0.99999961".
std::string cosineText(double cosine);

/// How two answers of vectors differ: in how many, how far, and whether a rank or a nearest neighbour changed.
std::string describeVectors(const PairFindings& pair);

} // namespace neartie
