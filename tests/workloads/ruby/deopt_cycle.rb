# The constant has always just changed when the compiler looks, so all that it makes leaves compiled code at one place.
module Rates
  TAX = 1
end

def price(quantity)
  total = 0
  quantity.times { total += 1 }
  total * Rates::TAX
end

puts 'READY'
$stdout.flush
1.step do |round|
  100.times { price(5) }
  Rates.send(:remove_const, :TAX)
  Rates.const_set(:TAX, round % 7)
  sleep 0.02
end
