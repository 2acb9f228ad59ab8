#pragma once

#include "model/harmless.h"
#include "model/study.h"

namespace neartie {

/// The value of a flag, a variable, a header, a URL parameter or a JSON field.
struct NamedValue {
    std::string name;
    std::string value;
    Sensitivity sensitivity = Sensitivity::Harmless;
    std::string lead; ///< The word before it. A short value is recognised only after this.
};

/// Those of the arms' commands, environments, URLs and edits, in the study's order, and the secrets in its requests.
std::vector<NamedValue> namedValuesOf(const Study& study);
/// Those of the fact "Environment", which has NAME=value on each line.
std::vector<NamedValue> namedValuesOfEnvironment(std::string_view lines);
/// The secrets in Neartie's own environment, and the variables of it that steer engines.
std::vector<NamedValue> inheritedValues();

} // namespace neartie
