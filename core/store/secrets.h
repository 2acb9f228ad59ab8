#pragma once

#include "base/json.h"
#include "store/named_values.h"
#include "store/secret_shapes.h"

#include <string>
#include <vector>

namespace neartie {

/// Keeps secrets, and values that are not known to be harmless, out of what is stored.
class Masker {
public:
    /// Learns the study's values, and those of Neartie's own environment.
    explicit Masker(const Study& study);
    /// Learns only these. Those in `spared` stay, whatever they look like.
    Masker(const std::vector<NamedValue>& values, SparedValues spared);

    /// For a log, an error or a fact: replaces each value that was learnt, and anything shaped like a secret.
    std::string mask(std::string_view text) const;
    /// For a request or a reply, whose words are the model's: replaces only what cannot be an ordinary word.
    std::string maskBody(std::string_view text) const;
    /// Everything but the prompts' text, which is evidence.
    Study mask(Study study) const;
    /// A recorded study with today's marks wherever it agrees with `given`, so that the two can be compared.
    Study withCurrentMarks(Study recorded, const Study& given) const;

    /// What stands for a value. Empty if it is kept.
    std::string markOf(const std::string& value) const;
    /// From now on, puts `value` back where `marked` has a mark.
    void restore(const NamedValue& marked, const std::string& value);

private:
    enum class Reach { AfterLead, WholeWord, Anywhere };
    struct Replacement {
        std::string from;
        std::string to;
        std::string lead;
        Reach reach = Reach::AfterLead;
    };

    void learn(const std::string& value, const std::string& mark, const std::string& lead, Reach reach);
    static std::string applied(const Replacement& replacement, std::string_view text);
    std::string replaced(std::string_view text, Reach least) const;
    std::string maskAfter(std::string_view lead, std::string_view text) const;

    std::vector<Replacement> m_replacements;
    std::map<std::string, std::string> m_marks;
    SparedValues m_spared;
};

/// The key that an arm's server wants: from `api_key_env`, or from the arm's own command. Throws Error if unset.
std::string apiKeyOf(const Arm& arm);

} // namespace neartie
