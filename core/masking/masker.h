#pragma once

#include "masking/shapes.h"

#include <map>

namespace neartie {

/// Keeps secrets, and values that are not known to be harmless, out of a recording. Redactor goes further for a bundle.
class Masker {
public:
    /// Learns the study's values, and those of Neartie's own environment, so that it can find them in a log.
    explicit Masker(const Study& study);

    Study mask(Study study) const;
    Fact mask(const Fact& fact) const;
    /// For a log or an error: masks each value that was learnt, and anything shaped like a secret.
    std::string mask(std::string_view text) const;
    std::string maskRequest(const std::string& body) const { return rewriter().request(body); }
    std::string maskRoute(std::string_view route) const { return rewriter().route(route); }
    /// For a reply, whose words are the model's: masks only the values that were learnt.
    std::string maskReply(std::string_view body) const { return m_echoes.replacedIn(body); }
    /// A recorded study with today's marks wherever it agrees with `given`, so that the two can be compared.
    Study withCurrentMarks(Study recorded, const Study& given) const;

    /// What a recording holds in the place of a value.
    std::string substituteFor(const NamedValue& value) const;
    /// Every value that is masked, in the study's order.
    const std::vector<NamedValue>& maskedValues() const { return m_masked; }

private:
    Rewriter rewriter() const;
    void learn(const NamedValue& value);

    std::vector<NamedValue> m_masked;
    std::map<std::string, std::string, std::less<>> m_marks;
    Echoes m_echoes;
};

/// Masks a log that arrives line by line, in which a private key spans many lines.
class LogMasker {
public:
    explicit LogMasker(const Masker& masker) : m_masker(masker) {}
    std::string operator()(std::string_view line);

private:
    const Masker& m_masker;
    bool m_inPrivateKey = false;
};

} // namespace neartie
