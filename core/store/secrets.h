#pragma once

#include "base/json.h"
#include "model/study.h"

#include <string>
#include <vector>

namespace neartie {

/// Keeps keys out of what is stored.
class Masker {
public:
    /// Learns the secrets in the arms' commands, URLs and environments, in requests, and in Neartie's own environment.
    explicit Masker(const Study& study);

    /// Replaces each known secret, and anything shaped like a key.
    std::string mask(std::string_view text) const;
    /// Everything but the prompts' text, which is evidence.
    Study mask(Study study) const;

private:
    void learn(std::string_view secret);
    void learnFromWords(const std::vector<std::string>& words);
    void learnFromJson(const Json& value);
    std::string withoutKnown(std::string_view text) const;
    void learnFromUrl(std::string_view url);

    std::vector<std::string> m_secrets;
};

/// The key that an arm's server wants: from `api_key_env`, or from the arm's own command. Throws Error if unset.
std::string apiKeyOf(const Arm& arm);

} // namespace neartie
