#include "base/sha256.h"

#include "base/error.h"

#include <fmt/format.h>
#include <openssl/evp.h>

namespace neartie {

Sha256::Sha256() : m_context(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
    if (!m_context || EVP_DigestInit_ex(m_context.get(), EVP_sha256(), nullptr) != 1)
        throw Error("OpenSSL offers no SHA-256. Check its configuration.");
}

void Sha256::update(std::string_view bytes) {
    EVP_DigestUpdate(m_context.get(), bytes.data(), bytes.size());
}

Digest Sha256::finish() {
    Digest digest{};
    EVP_DigestFinal_ex(m_context.get(), digest.data(), nullptr);
    return digest;
}

Digest sha256(std::string_view bytes) {
    Sha256 hash;
    hash.update(bytes);
    return hash.finish();
}

std::string toHex(const Digest& digest) {
    return fmt::format("{:02x}", fmt::join(digest, ""));
}

} // namespace neartie
